using System;
using System.Runtime.InteropServices;

namespace Foreknow
{
    /// <summary>What a <see cref="Command"/> asks.</summary>
    public enum CommandKind
    {
        /// <summary>Begin the action, and report when it ends.</summary>
        Start,
        /// <summary>Stop the action. No report is needed.</summary>
        Halt,
        /// <summary>Do it now. No report is needed.</summary>
        Do,
    }

    /// <summary>Something for the game to do.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly struct Command
    {
        /// <summary>Who.</summary>
        public readonly int Agent;
        /// <summary>What, as a number in <see cref="Names.Actions"/>.</summary>
        public readonly int Action;
        /// <summary>The leaf, for its ports. It is -1 for a machine, and for a halt that comes of a reload.</summary>
        public readonly int Node;
        /// <summary>Whether to begin or to end.</summary>
        public readonly CommandKind Kind;
    }

    /// <summary>The game's word that an action has ended.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly struct Report
    {
        private readonly int agent, action, node, succeeded;

        /// <summary>The node is needed only if leaves of one ID run side by side.</summary>
        public Report(int agent, int action, bool succeeded, int node = Handle.Any) =>
            (this.agent, this.action, this.node, this.succeeded) = (agent, action, node, succeeded ? 1 : 0);
    }

    /// <summary>The part of a contract that was broken.</summary>
    public enum AlarmKind
    {
        /// <summary>The leaf returned what its contract rules out.</summary>
        BadResult,
        /// <summary>What it ensures does not hold in the tick after it succeeded.</summary>
        NotEnsured,
        /// <summary>It is said to finish, and has outlasted the patience.</summary>
        Unfinished,
    }

    /// <summary>A leaf broke its contract, so a proof about the tree may not hold.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly struct Alarm
    {
        /// <summary>Who.</summary>
        public readonly int Agent;
        /// <summary>The leaf, as a number in <see cref="Names.Nodes"/>.</summary>
        public readonly int Node;
        /// <summary>What it did.</summary>
        public readonly AlarmKind Kind;
    }

    /// <summary>What one node has cost, over all agents.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly struct NodeProfile
    {
        /// <summary>How often it was ticked.</summary>
        public readonly ulong Calls;
        /// <summary>How often it was halted.</summary>
        public readonly ulong Halts;
        /// <summary>From being ticked to returning, its children included.</summary>
        public readonly ulong Nanoseconds;
        /// <summary>The same without its children.</summary>
        public readonly ulong OwnNanoseconds;
    }

    [StructLayout(LayoutKind.Sequential)]
    internal readonly unsafe struct RawCommands
    {
        public readonly Command* Items;
        public readonly UIntPtr Count;
    }
}
