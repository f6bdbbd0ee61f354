using System;
using System.Numerics;
using System.Runtime.InteropServices;

namespace Foreknow
{
    /// <summary>A behaviour tree.</summary>
    public sealed class Tree : Handle
    {
        internal Tree(NativeHandle own) : base(own) { }

        /// <summary>Loads what <c>foreknow bake</c> wrote.</summary>
        public static Tree Load(ReadOnlySpan<byte> bytes) => new Tree(Loaded(bytes));

        /// <summary>Loads a baked file, or with the full library an XML file and its rules.</summary>
        public static Tree Open(string path) => new Tree(Opened(path));

        /// <summary>Reads XML as if it were the file <paramref name="name"/>. It needs the full library.</summary>
        public static Tree Parse(string name, string text) => new Tree(Parsed(name, text));
    }

    /// <summary>Agents that run one tree. Setting numbers, ticking and reporting make no garbage.</summary>
    public sealed unsafe class Agents : Handle
    {
        private Alarm[] alarms = new Alarm[4];

        /// <summary>Idle agents, numbered from 0. The seed decides their random choices.</summary>
        public Agents(Tree tree, int count, ulong seed) : base(Got(Native.fk_agents_new(tree.Own, count, seed, out var made), made)) { }

        /// <summary>How many there are.</summary>
        public int Count => Got(Native.fk_agents_count(Own, out var count), count);

        /// <summary>The first fault of the last tick, or null. A node with a fault fails, and the tick goes on.</summary>
        public string Fault { get; private set; }

        /// <summary>Adds an idle agent, and returns its number.</summary>
        public int Add() => Got(Native.fk_agents_add(Own, out var agent), agent);

        /// <summary>Makes an agent as new, without any command.</summary>
        public void Reset(int agent) => Must(Native.fk_agents_reset(Own, agent));

        /// <summary>Sets a fact, or any other entry.</summary>
        public void Set(int agent, int key, Value value)
        {
            var raw = value.ToRaw();
            try { Must(Native.fk_agents_set(Own, agent, key, &raw)); }
            finally { Marshal.FreeCoTaskMem(raw.Text); }
        }

        /// <summary>The same, but a number outside the entry's range counts as the nearest end.</summary>
        public void SetClamped(int agent, int key, Value value)
        {
            var raw = value.ToRaw();
            try { Must(Native.fk_agents_set_clamped(Own, agent, key, &raw)); }
            finally { Marshal.FreeCoTaskMem(raw.Text); }
        }

        /// <summary>Sets a vec3.</summary>
        public void SetVec3(int agent, int key, Vector3 value) => Must(Native.fk_agents_set_vec3(Own, agent, key, &value, 1));

        /// <summary>Sets one vec3 for the first agents.</summary>
        public void SetAllVec3(int key, ReadOnlySpan<Vector3> values)
        {
            fixed (Vector3* first = values) Must(Native.fk_agents_set_vec3(Own, 0, key, first, values.Length));
        }

        /// <summary>Reads a vec3, which is null if it has no value.</summary>
        public Vector3? GetVec3(int agent, int key)
        {
            Must(Native.fk_agents_get_vec3(Own, agent, key, out var value, out var isSet));
            return isSet == 0 ? null : value;
        }

        /// <summary>The same for a port of a command's leaf.</summary>
        public Vector3? PortVec3(int agent, int node, string port)
        {
            Must(Native.fk_agents_port_vec3(Own, agent, node, port, out var value, out var isSet));
            return isSet == 0 ? null : value;
        }

        /// <summary>Sets one entry for the first agents. A truth is 0 or 1.</summary>
        public void SetAll(int key, ReadOnlySpan<double> values)
        {
            fixed (double* first = values) Must(Native.fk_agents_set_all(Own, key, first, values.Length));
        }

        /// <summary>Reads an entry.</summary>
        public Value Get(int agent, int key) => Value.Of(Got(Native.fk_agents_get(Own, agent, key, out var raw), raw));

        /// <summary>Reads a port of a command's leaf.</summary>
        public Value Port(int agent, int node, string port) => Value.Of(Got(Native.fk_agents_port(Own, agent, node, port, out var raw), raw));

        /// <summary>Whether a node is running.</summary>
        public bool IsRunning(int agent, int node) => Got(Native.fk_agents_is_running(Own, agent, node, out var runs), runs) != 0;

        /// <summary>Says what a condition without a contract answers from now on.</summary>
        public void Answer(int agent, int action, bool holds) => Must(Native.fk_agents_answer(Own, agent, action, holds ? 1 : 0));

        /// <summary>Reports that an action has ended. One that is not running is ignored.</summary>
        public void Finish(int agent, int action, bool succeeded) => Finish(stackalloc[] { new Report(agent, action, succeeded) });

        /// <summary>Reports that actions have ended.</summary>
        public void Finish(ReadOnlySpan<Report> reports)
        {
            fixed (Report* first = reports) Must(Native.fk_agents_finish(Own, first, (UIntPtr)reports.Length));
        }

        /// <summary>Says how long the next tick is, if the rules file has <c>dt</c>. Call it once before each tick.</summary>
        public void SetDt(double seconds, int agent = Any) => Must(Native.fk_agents_set_dt(Own, agent, seconds));

        /// <summary>Ticks one agent, or all. The next tick, halt or reload overwrites the commands.</summary>
        public ReadOnlySpan<Command> Tick(int agent = Any) => Issued(Native.fk_agents_tick(Own, agent, out var raw), raw);

        /// <summary>Halts whatever an agent is doing.</summary>
        public ReadOnlySpan<Command> Halt(int agent) => Issued(Native.fk_agents_halt(Own, agent, out var raw), raw);

        /// <summary>Moves to an edited tree, and halts what no longer fits. Keys and actions keep their numbers.</summary>
        public ReadOnlySpan<Command> Reload(Tree tree) => Issued(Native.fk_agents_reload(Own, tree.Own, out var raw), raw);

        /// <summary>All that the agents remember.</summary>
        public byte[] Snapshot() => Filled((byte* b, UIntPtr c, out UIntPtr l) => Native.fk_agents_snapshot(Own, b, c, out l));

        /// <summary>Goes back to a snapshot, without any command.</summary>
        public void Restore(ReadOnlySpan<byte> snapshot)
        {
            fixed (byte* first = snapshot) Must(Native.fk_agents_restore(Own, first, (UIntPtr)snapshot.Length));
        }

        /// <summary>The agents as a saved game. Unlike a snapshot, it loads after the tree has been edited.</summary>
        public byte[] Save() => Filled((byte* b, UIntPtr c, out UIntPtr l) => Native.fk_agents_save(Own, b, c, out l));

        /// <summary>Replaces the agents with those of a save, without any command.</summary>
        public LoadReport Load(ReadOnlySpan<byte> save, params (string OldName, string NewName)[] renames)
        {
            using var native = new NativeRenames(renames);
            fixed (byte* first = save)
            fixed (RawRename* pairs = native.Items)
            {
                Must(Native.fk_agents_load(Own, first, (UIntPtr)save.Length, pairs, (UIntPtr)renames.Length, out var report));
                return new LoadReport(report, default);
            }
        }

        /// <summary>Counts each node's calls and time from zero, or stops that. It slows the ticks.</summary>
        public void Profile(bool isOn = true) => Must(Native.fk_agents_profile(Own, isOn ? 1 : 0));

        /// <summary>What has been counted, for each of <see cref="Names.Nodes"/>.</summary>
        public NodeProfile[] NodeProfiles() => Filled((NodeProfile* b, UIntPtr c, out UIntPtr l) => Native.fk_agents_node_profiles(Own, b, c, out l));

        /// <summary>Keeps the latest ticks of these agents alone in so many bytes.</summary>
        public void RecordChosen(ReadOnlySpan<int> chosen, int bytes)
        {
            fixed (int* first = chosen) Must(Native.fk_agents_record_chosen(Own, first, (UIntPtr)chosen.Length, (UIntPtr)checked((uint)bytes)));
        }

        /// <summary>Keeps the latest ticks in so many bytes. 0 stops it.</summary>
        public void Record(int bytes) => Must(Native.fk_agents_record(Own, (UIntPtr)checked((uint)bytes)));

        /// <summary>The latest ticks, as a file for <c>foreknow why</c>.</summary>
        public byte[] Recording() => Filled((byte* b, UIntPtr c, out UIntPtr l) => Native.fk_agents_recording(Own, b, c, out l));

        /// <summary>Raises alarms from now on. An action that is said to finish may run for so many ticks.</summary>
        public void Watch(int patience) => Must(Native.fk_agents_watch(Own, patience));

        /// <summary>The alarms of the last tick.</summary>
        public ReadOnlySpan<Alarm> Alarms()
        {
            while (true)
            {
                fixed (Alarm* first = alarms)
                {
                    var code = Native.fk_agents_alarms(Own, first, (UIntPtr)alarms.Length, out var length);
                    if (code != ErrorCode.TooSmall) return alarms.AsSpan(0, (int)Got(code, length));
                    alarms = new Alarm[2 * (int)length];
                }
            }
        }

        private ReadOnlySpan<Command> Issued(ErrorCode code, RawCommands raw)
        {
            Fault = code == ErrorCode.TickFault ? ForeknowException.LastError() : Got<string>(code, null);
            return Kept(raw);
        }
    }
}
