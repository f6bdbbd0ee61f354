using System;
using System.Runtime.InteropServices;

namespace Foreknow
{
    /// <summary>Whether a goal holds.</summary>
    public enum Verdict
    {
        /// <summary>Disproven.</summary>
        Fails,
        /// <summary>Proven.</summary>
        Holds,
        /// <summary>Unknown: the budget ran out. Ask again and the search resumes.</summary>
        OutOfBudget,
        /// <summary>Unknown: the planner is full. Clear it, or make a larger one.</summary>
        OutOfRoom,
        /// <summary>Unknown: the world could not tell a state's successors.</summary>
        NotLoaded,
    }

    /// <summary>A verdict, and what to do next.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly struct Decision
    {
        /// <summary>Whether the goal holds.</summary>
        public readonly Verdict Verdict;
        /// <summary>-1 if there is nothing to do. While the verdict is unknown, it is only the most promising.</summary>
        public readonly int Action;
        /// <summary>The goal to ask about after the action.</summary>
        public readonly int Then;
    }

    /// <summary>A path that shows a goal. It is empty unless the goal holds.</summary>
    public sealed class Plan
    {
        internal Plan() { }

        /// <summary>Whether the goal holds.</summary>
        public Verdict Verdict { get; internal set; }

        /// <summary>From the state that was asked about.</summary>
        public ulong[] States { get; internal set; }

        /// <summary>The action that is taken in each state, but for the last of a path that ends.</summary>
        public int[] Actions { get; internal set; }

        /// <summary>If it goes on for ever, the place of the state that follows the last. Otherwise -1.</summary>
        public int LoopFrom { get; internal set; }

        /// <summary>The sum of the actions' costs.</summary>
        public ulong Cost { get; internal set; }
    }

    /// <summary>A baked table, a model, or the game's own world. Deciding makes no garbage.</summary>
    public sealed unsafe class Planner : Handle
    {
        private readonly IWorld world;

        private Planner(NativeHandle own) : base(own) { }

        /// <summary>A solver over the game's own world, with room for so many states and transitions.</summary>
        public Planner(IWorld world, int states, int transitions) : base(Over(world, states, transitions)) =>
            this.world = world ?? throw new ArgumentNullException(nameof(world));

        /// <summary>How many states a table or a model has.</summary>
        public ulong StateCount => Got(Native.fk_state_count(Own, out var count), count);

        /// <summary>Loads a table that <c>foreknow bake</c> wrote.</summary>
        public static Planner Load(ReadOnlySpan<byte> bytes) => new Planner(Loaded(bytes));

        /// <summary>Loads a baked table, or with the full library a FindMe or SMV model. Its first use lists an SMV model's states.</summary>
        public static Planner Open(string path) => new Planner(Opened(path));

        /// <summary>Reads a model as if it were the file <paramref name="name"/>. It needs the full library.</summary>
        public static Planner Parse(string name, string text) => new Planner(Parsed(name, text));

        /// <summary>Adds a goal in the game's own world.</summary>
        public int Goal(Formula formula)
        {
            fixed (Term* first = formula.Terms) return Got(Native.fk_solver_goal(Own, first, (UIntPtr)formula.Terms.Length, out var goal), goal);
        }

        /// <summary>Adds a goal in which these atoms take a parameter. The world must be an <see cref="IParameterWorld"/>.</summary>
        public int GoalWithParameter(Formula formula, params int[] atoms)
        {
            if (!(world is IParameterWorld)) throw new InvalidOperationException("a goal with a parameter needs an IParameterWorld");
            fixed (Term* first = formula.Terms)
            fixed (int* firstAtom = atoms)
                return Got(Native.fk_solver_goal_with_parameter(Own, first, (UIntPtr)formula.Terms.Length, firstAtom, (UIntPtr)atoms.Length, out var goal), goal);
        }

        /// <summary>Adds a goal in a model.</summary>
        public int Goal(string text) => Got(Native.fk_solver_parse_goal(Own, text, out var goal), goal);

        /// <summary>What to do. The work is taken from the budget, so one can serve all the queries of a frame.</summary>
        public Decision Decide(int goal, ulong state, ref ulong budget)
        {
            using var visit = new Visit(this);
            fixed (ulong* left = &budget) return Got(Native.fk_decide(Own, goal, state, left, out var decision), decision);
        }

        /// <summary>The same, with the goal's parameter. Ask about <see cref="Decision.Then"/> with the same one.</summary>
        public Decision DecideWith(int goal, ulong parameter, ulong state, ref ulong budget)
        {
            using var visit = new Visit(this);
            fixed (ulong* left = &budget) return Got(Native.fk_decide_with(Own, goal, parameter, state, left, out var decision), decision);
        }

        /// <summary>The whole path, which is the cheapest.</summary>
        public Plan Plan(int goal, ulong state, ref ulong budget) => PlanWith(goal, 0, state, ref budget);

        /// <summary>The same, with the goal's parameter.</summary>
        public Plan PlanWith(int goal, ulong parameter, ulong state, ref ulong budget)
        {
            using var visit = new Visit(this);
            RawPath path;
            fixed (ulong* left = &budget) Must(Native.fk_plan_with(Own, goal, parameter, state, left, out path));
            var states = new ReadOnlySpan<ulong>(path.States, (int)path.StateCount).ToArray();
            var actions = new ReadOnlySpan<int>(path.Actions, (int)path.ActionCount).ToArray();
            GC.KeepAlive(Own);
            return new Plan { Verdict = path.Verdict, States = states, Actions = actions, LoopFrom = path.LoopFrom, Cost = path.Cost };
        }

        /// <summary>Says that the world has changed.</summary>
        public void Clear() => Must(Native.fk_solver_clear(Own));

        /// <summary>
        /// Says that the world has changed in these states and atoms only, and keeps what does not depend on them. Name
        /// each state whose transitions or atoms differ now, and each atom that may differ anywhere.
        /// </summary>
        public void Change(ReadOnlySpan<ulong> states, ReadOnlySpan<int> atoms = default)
        {
            using var visit = new Visit(this);
            fixed (ulong* first = states)
            fixed (int* firstAtom = atoms)
                Must(Native.fk_solver_change(Own, first, (UIntPtr)states.Length, firstAtom, (UIntPtr)atoms.Length));
        }

        /// <summary>Drops the unfinished searches.</summary>
        public void Cancel() => Must(Native.fk_solver_cancel(Own));

        /// <summary>The one state that has all these values.</summary>
        public ulong FindState(params (string Name, Value Value)[] properties)
        {
            var raw = Array.ConvertAll(properties, each => new RawProperty { Name = Marshal.StringToCoTaskMemUTF8(each.Name), Value = each.Value.ToRaw() });
            try
            {
                fixed (RawProperty* first = raw) return Got(Native.fk_state_find(Own, first, (UIntPtr)raw.Length, out var state), state);
            }
            finally
            {
                foreach (var each in raw)
                {
                    Marshal.FreeCoTaskMem(each.Name);
                    Marshal.FreeCoTaskMem(each.Value.Text);
                }
            }
        }

        /// <summary>One property of a state.</summary>
        public Value Property(ulong state, string name) => Value.Of(Got(Native.fk_state_get(Own, state, name, out var raw), raw));

        /// <summary>Every state in which a goal holds.</summary>
        public ulong[] Satisfying(int goal) => Filled((ulong* b, UIntPtr c, out UIntPtr l) => Native.fk_states_satisfying(Own, goal, b, c, out l));

        /// <summary>The states of a model that can be reached from one.</summary>
        public ulong[] Reachable(ulong state) => Filled((ulong* b, UIntPtr c, out UIntPtr l) => Native.fk_states_reachable(Own, state, b, c, out l));

        /// <summary>The transitions out of a state of a model.</summary>
        public Transition[] Successors(ulong state) =>
            Filled((Transition* b, UIntPtr c, out UIntPtr l) => Native.fk_state_successors(Own, state, b, c, out l));

        private static NativeHandle Over(IWorld world, int states, int transitions)
        {
            var system = Callbacks.System;
            var parameters = Callbacks.Parameters;
            var stateRoom = checked((int)(uint)states);
            var transitionRoom = checked((int)(uint)transitions);
            NativeHandle made;
            if (world is IParameterWorld) Must(Native.fk_solver_new_with_parameters(&system, &parameters, stateRoom, transitionRoom, out made));
            else Must(Native.fk_solver_new(&system, stateRoom, transitionRoom, out made));
            return made;
        }

        /// <summary>The time in which callbacks go to one planner's world.</summary>
        private readonly ref struct Visit
        {
            private readonly Planner planner;
            private readonly IWorld outer;

            public Visit(Planner planner) => (this.planner, outer, Callbacks.World) = (planner, Callbacks.World, planner.world);

            public void Dispose()
            {
                var thrown = Callbacks.Thrown;
                (Callbacks.World, Callbacks.Thrown) = (outer, null);
                if (thrown == null) return;
                // What was cached may rest on the answer that stood in for the exception.
                planner.Clear();
                thrown.Throw();
            }
        }
    }

    [StructLayout(LayoutKind.Sequential)]
    internal struct RawProperty
    {
        public IntPtr Name;
        public RawValue Value;
    }

    [StructLayout(LayoutKind.Sequential)]
    internal readonly unsafe struct RawPath
    {
        public readonly Verdict Verdict;
        public readonly int LoopFrom;
        public readonly ulong Cost;
        public readonly ulong* States;
        public readonly UIntPtr StateCount;
        public readonly int* Actions;
        public readonly UIntPtr ActionCount;
    }
}
