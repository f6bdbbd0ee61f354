using System;
using System.Runtime.InteropServices;

namespace Foreknow
{
    /// <summary>The facts, variables, actions and goals of an action file or of an SMV model. Threads may share it.</summary>
    public sealed unsafe class Domain : Handle
    {
        private Domain(NativeHandle source) : base(DomainOf(source)) { }

        /// <summary>Loads what <c>foreknow bake</c> wrote.</summary>
        public static Domain Load(ReadOnlySpan<byte> bytes) => new Domain(Loaded(bytes));

        /// <summary>Loads a baked file, or with the full library an action file or an SMV model. No state is listed.</summary>
        public static Domain Open(string path) => new Domain(Opened(path));

        /// <summary>Reads a text as if it were the file <paramref name="name"/>. It needs the full library.</summary>
        public static Domain Parse(string name, string text) => new Domain(Parsed(name, text));

        /// <summary>An action's name without its arguments: "Go" for "Go(yard)".</summary>
        public string ActionId(int action) => Text((byte* b, UIntPtr c, out UIntPtr l) => Native.fk_domain_action_id(Own, action, b, c, out l));

        /// <summary>The names of an action's parameters, in the order of the file.</summary>
        public string[] Parameters(int action)
        {
            var names = new string[Got(Native.fk_domain_parameter_count(Own, action, out var count), count)];
            for (var at = 0; at < names.Length; at++)
            {
                var number = at;
                names[at] = Text((byte* b, UIntPtr c, out UIntPtr l) => Native.fk_domain_parameter(Own, action, number, b, c, out l));
            }
            return names;
        }

        /// <summary>The value that an action has for a parameter: "yard" for "Go(yard)".</summary>
        public string Argument(int action, string parameter) =>
            Text((byte* b, UIntPtr c, out UIntPtr l) => Native.fk_domain_argument(Own, action, parameter, b, c, out l));

        private static NativeHandle DomainOf(NativeHandle source)
        {
            using (source) return Got(Native.fk_domain_of(source, out var made), made);
        }
    }

    /// <summary>What an agent of a domain is to do next.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly struct Choice
    {
        /// <summary>It holds if there is a plan or none is needed, and fails if no goal is both wanted and within reach.</summary>
        public readonly Verdict Verdict;
        /// <summary>The goal that it serves, or -1 if the verdict fails.</summary>
        public readonly int Goal;
        /// <summary>-1 if the goal is met, or the agent can only wait. While the verdict is unknown, it is only a guess.</summary>
        public readonly int Action;
        private readonly int isMet;

        /// <summary>Whether the goal asks nothing more of the agent.</summary>
        public bool IsMet => isMet != 0;
    }

    /// <summary>A whole plan in a domain. It is empty unless its verdict holds.</summary>
    public sealed class Steps
    {
        internal Steps() { }

        /// <summary>As that of a <see cref="Choice"/>.</summary>
        public Verdict Verdict { get; internal set; }

        /// <summary>The goal that it serves, or -1 if the verdict fails.</summary>
        public int Goal { get; internal set; }

        /// <summary>The action of each step. It is -1 where the agent can only wait.</summary>
        public int[] Actions { get; internal set; }

        /// <summary>If it goes on for ever, the step that follows the last. Otherwise -1.</summary>
        public int LoopFrom { get; internal set; }

        /// <summary>The sum of the actions' costs.</summary>
        public ulong Cost { get; internal set; }
    }

    /// <summary>Agents that plan in one domain. Setting numbers, choosing and finishing make no garbage.</summary>
    public sealed unsafe class DomainAgents : Handle
    {
        /// <summary>Agents, numbered from 0. They share one planner, which has room for so many states.</summary>
        public DomainAgents(Domain domain, int count, int states) : base(Got(Native.fk_domain_agents_new(domain.Own, count, states, out var made), made)) { }

        /// <summary>How many there are.</summary>
        public int Count => Got(Native.fk_domain_agents_count(Own, out var count), count);

        /// <summary>Adds an agent, and returns its number.</summary>
        public int Add() => Got(Native.fk_domain_agents_add(Own, out var agent), agent);

        /// <summary>Makes an agent as new.</summary>
        public void Reset(int agent) => Must(Native.fk_domain_agents_reset(Own, agent));

        /// <summary>Sets a fact or a variable of <see cref="Names.Keys"/>. A member of a list goes by its name.</summary>
        public void Set(int agent, int key, Value value)
        {
            var raw = value.ToRaw();
            try { Must(Native.fk_domain_agents_set(Own, agent, key, &raw)); }
            finally { Marshal.FreeCoTaskMem(raw.Text); }
        }

        /// <summary>Reads a fact or a variable.</summary>
        public Value Get(int agent, int key) => Value.Of(Got(Native.fk_domain_agents_get(Own, agent, key, out var raw), raw));

        /// <summary>
        /// The next action for a goal, or else for the most wanted that calls for one. The work is taken from the budget, so
        /// one can serve all the queries of a frame.
        /// </summary>
        public Choice Choose(int agent, ref ulong budget, int goal = Any)
        {
            fixed (ulong* left = &budget) return Got(Native.fk_domain_agents_choose(Own, agent, goal, left, out var choice), choice);
        }

        /// <summary>
        /// Says that the action that was last chosen has succeeded, which makes the changes in its <c>set</c>. After a failure,
        /// only set the facts and choose again. Of an SMV model the game sets every variable.
        /// </summary>
        public void Finish(int agent, int action) => Must(Native.fk_domain_agents_finish(Own, agent, action));

        /// <summary>Forgets how far an agent has got, so that a goal of several parts starts from its first.</summary>
        public void RestartGoal(int agent) => Must(Native.fk_domain_agents_restart_goal(Own, agent));

        /// <summary>As <see cref="Choose"/>, but gives the whole plan, and makes no choice to finish.</summary>
        public Steps Plan(int agent, ref ulong budget, int goal = Any)
        {
            RawSteps steps;
            fixed (ulong* left = &budget) Must(Native.fk_domain_agents_plan(Own, agent, goal, left, out steps));
            var actions = new ReadOnlySpan<int>(steps.Actions, (int)steps.Count).ToArray();
            GC.KeepAlive(Own);
            return new Steps { Verdict = steps.Verdict, Goal = steps.Goal, Actions = actions, LoopFrom = steps.LoopFrom, Cost = steps.Cost };
        }

        /// <summary>What <see cref="Choose"/> gives and why, for a designer. It has no budget, so it is not for every frame.</summary>
        public string Explain(int agent, int goal = Any) =>
            Text((byte* b, UIntPtr c, out UIntPtr l) => Native.fk_domain_agents_explain(Own, agent, goal, b, c, out l));
    }

    [StructLayout(LayoutKind.Sequential)]
    internal readonly unsafe struct RawSteps
    {
        public readonly Verdict Verdict;
        public readonly int Goal;
        public readonly int LoopFrom;
        public readonly ulong Cost;
        public readonly int* Actions;
        public readonly UIntPtr Count;
    }
}
