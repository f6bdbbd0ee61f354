using System;
using System.Runtime.ExceptionServices;
using System.Runtime.InteropServices;

namespace Foreknow
{
    /// <summary>One outcome of an action. The NPC picks the action, and the world picks among its outcomes.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly struct Transition
    {
        /// <summary>The state that it leads to.</summary>
        public readonly ulong Next;
        /// <summary>From 0 up. Actions are tried from the lowest.</summary>
        public readonly int Action;
        /// <summary>0 counts as 1.</summary>
        public readonly int Cost;

        /// <summary>An outcome.</summary>
        public Transition(int action, ulong next, int cost = 1) => (Action, Next, Cost) = (action, next, cost);
    }

    /// <summary>The game's own world. Answers are cached, so tell the planner when they change.</summary>
    public interface IWorld
    {
        /// <summary>
        /// Writes as many transitions as fit, and returns how many the state has. If that is more, it is called again.
        /// -1 says that they cannot be told now.
        /// </summary>
        int Successors(ulong state, Span<Transition> room);

        /// <summary>Whether an atom is true in a state.</summary>
        bool Holds(ulong state, int atom);

        /// <summary>A lower bound on the cost from a state to one where the atom holds. 0 is always right.</summary>
        int Estimate(ulong state, int atom);
    }

    /// <summary>A world in which some atoms take their goal's parameter, such as a place.</summary>
    public interface IParameterWorld : IWorld
    {
        /// <summary>Whether such an atom is true in a state.</summary>
        bool HoldsWith(ulong state, int atom, ulong parameter);

        /// <summary>A lower bound on the cost from a state to one where it is. 0 is always right.</summary>
        int EstimateWith(ulong state, int atom, ulong parameter);
    }

    [StructLayout(LayoutKind.Sequential)]
    internal struct RawParameterSystem
    {
        public IntPtr HoldsWith, EstimateWith;
    }

    [StructLayout(LayoutKind.Sequential)]
    internal struct RawSystem
    {
        public IntPtr User, Successors, Holds, Estimate;
    }

    /// <summary>
    /// Takes the solver's calls to the world whose planner is being asked on this thread. They are static, as
    /// ahead-of-time compilers need, and an exception is held back until the native call has returned.
    /// </summary>
    internal static unsafe class Callbacks
    {
        [ThreadStatic] internal static IWorld World;
        [ThreadStatic] internal static ExceptionDispatchInfo Thrown;

        private static readonly Lister KeptSuccessors = Successors;
        private static readonly Asker KeptHolds = Holds, KeptEstimate = Estimate;
        private static readonly ParameterAsker KeptHoldsWith = HoldsWith, KeptEstimateWith = EstimateWith;

        [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
        private delegate int Lister(IntPtr user, ulong state, Transition* room, int length);

        [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
        private delegate int Asker(IntPtr user, ulong state, int atom);

        [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
        private delegate int ParameterAsker(IntPtr user, ulong state, int atom, ulong parameter);

        internal static RawParameterSystem Parameters => new RawParameterSystem
        {
            HoldsWith = Marshal.GetFunctionPointerForDelegate(KeptHoldsWith),
            EstimateWith = Marshal.GetFunctionPointerForDelegate(KeptEstimateWith),
        };

        internal static RawSystem System => new RawSystem
        {
            Successors = Marshal.GetFunctionPointerForDelegate(KeptSuccessors),
            Holds = Marshal.GetFunctionPointerForDelegate(KeptHolds),
            Estimate = Marshal.GetFunctionPointerForDelegate(KeptEstimate),
        };

        [MonoPInvokeCallback(typeof(Lister))]
        private static int Successors(IntPtr user, ulong state, Transition* room, int length)
        {
            try { return Thrown == null ? World.Successors(state, new Span<Transition>(room, length)) : -1; }
            catch (Exception error) { return Hold(error, -1); }
        }

        [MonoPInvokeCallback(typeof(Asker))]
        private static int Holds(IntPtr user, ulong state, int atom)
        {
            try { return World.Holds(state, atom) ? 1 : 0; }
            catch (Exception error) { return Hold(error, 0); }
        }

        [MonoPInvokeCallback(typeof(Asker))]
        private static int Estimate(IntPtr user, ulong state, int atom)
        {
            try { return Math.Max(World.Estimate(state, atom), 0); }
            catch (Exception error) { return Hold(error, 0); }
        }

        [MonoPInvokeCallback(typeof(ParameterAsker))]
        private static int HoldsWith(IntPtr user, ulong state, int atom, ulong parameter)
        {
            try { return ((IParameterWorld)World).HoldsWith(state, atom, parameter) ? 1 : 0; }
            catch (Exception error) { return Hold(error, 0); }
        }

        [MonoPInvokeCallback(typeof(ParameterAsker))]
        private static int EstimateWith(IntPtr user, ulong state, int atom, ulong parameter)
        {
            try { return Math.Max(((IParameterWorld)World).EstimateWith(state, atom, parameter), 0); }
            catch (Exception error) { return Hold(error, 0); }
        }

        private static int Hold(Exception error, int answer)
        {
            Thrown ??= ExceptionDispatchInfo.Capture(error);
            return answer;
        }

        /// <summary>Unity's compiler knows this attribute by its name.</summary>
        [AttributeUsage(AttributeTargets.Method)]
        private sealed class MonoPInvokeCallbackAttribute : Attribute
        {
            public MonoPInvokeCallbackAttribute(Type type) { }
        }
    }
}
