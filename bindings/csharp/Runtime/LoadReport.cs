using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;

namespace Foreknow
{
    /// <summary>The sort of thing that a <see cref="LoadItem"/> is about.</summary>
    public enum LoadSubject
    {
        /// <summary>An entry of a blackboard, or a machine's variable, fact, event or attribute.</summary>
        Value,
        /// <summary>A node that was running, or that remembered something.</summary>
        Node,
        /// <summary>A state of a machine.</summary>
        State,
    }

    /// <summary>What a load did with one thing.</summary>
    public enum LoadOutcome
    {
        /// <summary>It goes on as it was.</summary>
        Kept,
        /// <summary>It is new, its value no longer fits, or a halt has set it.</summary>
        Reset,
        /// <summary>It was running or active, and no longer is.</summary>
        Halted,
        /// <summary>The save has this value, and there is no such name now.</summary>
        Dropped,
    }

    /// <summary>What happened to one named thing, for some of the agents.</summary>
    public sealed class LoadItem
    {
        internal unsafe LoadItem(RawLoadItem raw)
        {
            Name = Marshal.PtrToStringUTF8(raw.Name);
            Subject = raw.Subject;
            Outcome = raw.Outcome;
            Agents = new ReadOnlySpan<int>(raw.Agents, (int)raw.AgentCount).ToArray();
        }

        /// <summary>Its name, after any rename.</summary>
        public string Name { get; }

        /// <summary>What sort of thing it is.</summary>
        public LoadSubject Subject { get; }

        /// <summary>What happened to it.</summary>
        public LoadOutcome Outcome { get; }

        /// <summary>Those that this happened to, rising.</summary>
        public IReadOnlyList<int> Agents { get; }
    }

    /// <summary>What a load kept, reset, halted and dropped.</summary>
    public sealed class LoadReport
    {
        private readonly string text;

        internal unsafe LoadReport(RawLoadReport raw, RawCommands commands)
        {
            var items = new LoadItem[(int)raw.Count];
            for (var at = 0; at < items.Length; at++) items[at] = new LoadItem(raw.Items[at]);
            Items = items;
            Commands = new ReadOnlySpan<Command>(commands.Items, (int)commands.Count).ToArray();
            text = Marshal.PtrToStringUTF8(raw.Text);
        }

        /// <summary>All that the save held, and all that is new.</summary>
        public IReadOnlyList<LoadItem> Items { get; }

        /// <summary>Those of the states that a machine's agent has newly entered.</summary>
        public IReadOnlyList<Command> Commands { get; }

        /// <summary>A line for each item that was not kept.</summary>
        public override string ToString() => text;
    }

    /// <summary>Pairs of an old and a new name, in native memory.</summary>
    internal sealed class NativeRenames : IDisposable
    {
        public readonly RawRename[] Items;

        public NativeRenames((string OldName, string NewName)[] renames) => Items = Array.ConvertAll(renames, each => new RawRename
        {
            OldName = Marshal.StringToCoTaskMemUTF8(each.OldName),
            NewName = Marshal.StringToCoTaskMemUTF8(each.NewName),
        });

        public void Dispose()
        {
            foreach (var each in Items)
            {
                Marshal.FreeCoTaskMem(each.OldName);
                Marshal.FreeCoTaskMem(each.NewName);
            }
        }
    }

    [StructLayout(LayoutKind.Sequential)]
    internal struct RawRename
    {
        public IntPtr OldName;
        public IntPtr NewName;
    }

    [StructLayout(LayoutKind.Sequential)]
    internal readonly unsafe struct RawLoadItem
    {
        public readonly IntPtr Name;
        public readonly LoadSubject Subject;
        public readonly LoadOutcome Outcome;
        public readonly int* Agents;
        public readonly UIntPtr AgentCount;
    }

    [StructLayout(LayoutKind.Sequential)]
    internal readonly unsafe struct RawLoadReport
    {
        public readonly RawLoadItem* Items;
        public readonly UIntPtr Count;
        public readonly IntPtr Text;
    }
}
