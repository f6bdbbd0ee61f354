using System;

namespace Foreknow
{
    /// <summary>A state machine.</summary>
    public sealed unsafe class Machine : Handle
    {
        private Machine(NativeHandle own) : base(own) { }

        /// <summary>Loads what <c>foreknow bake</c> wrote.</summary>
        public static Machine Load(ReadOnlySpan<byte> bytes) => new Machine(Loaded(bytes));

        /// <summary>Loads a baked file, or with the full library a TOML file.</summary>
        public static Machine Open(string path) => new Machine(Opened(path));

        /// <summary>Reads TOML as if it were the file <paramref name="name"/>. It needs the full library.</summary>
        public static Machine Parse(string name, string text) => new Machine(Parsed(name, text));

        /// <summary>The attributes of an NPC of the roster.</summary>
        public double[] Npc(int npc) => Filled((double* b, UIntPtr c, out UIntPtr l) => Native.fk_machine_npc(Own, npc, b, c, out l));

        /// <summary>The number for one member of a fact, variable or attribute that is a list.</summary>
        public int Member(string name, string member) => Got(Native.fk_machine_member(Own, name, member, out var number), number);
    }

    /// <summary>Agents that run one machine. Setting facts and stepping make no garbage.</summary>
    public unsafe class MachineAgents : Handle
    {
        /// <summary>An empty set of agents.</summary>
        public MachineAgents(Machine machine) : base(Got(Native.fk_machine_agents_new(machine.Own, out var made), made)) { }

        /// <summary>Adds an agent, and returns its number.</summary>
        public int Add(ulong seed, ReadOnlySpan<double> attributes = default)
        {
            fixed (double* first = attributes) return Got(Native.fk_machine_agents_add(Own, first, (UIntPtr)attributes.Length, seed, out var agent), agent);
        }

        /// <summary>Gives an agent other attributes, and starts it afresh.</summary>
        public void Respawn(int agent, ReadOnlySpan<double> attributes = default)
        {
            fixed (double* first = attributes) Must(Native.fk_machine_agents_respawn(Own, agent, first, (UIntPtr)attributes.Length));
        }

        /// <summary>Makes the NPC with these attributes an agent's other.</summary>
        public void Meet(int agent, ReadOnlySpan<double> attributes)
        {
            fixed (double* first = attributes) Must(Native.fk_machine_agents_meet(Own, agent, first, (UIntPtr)attributes.Length));
        }

        /// <summary>Whether one agent stands in a relation to another.</summary>
        public bool Relates(int relation, int agent, int other) => Got(Native.fk_machine_agents_relates(Own, relation, agent, other, out var holds), holds) != 0;

        /// <summary>Sets a fact. A truth is 0 or 1, and a number out of range counts as the nearest end.</summary>
        public void Set(int agent, int fact, double value) => Must(Native.fk_machine_agents_set(Own, agent, fact, value));

        /// <summary>The same, but it throws for a number that the fact cannot hold, as a tree's agents do.</summary>
        public void SetExactly(int agent, int fact, double value) => Must(Native.fk_machine_agents_try_set(Own, agent, fact, value));

        /// <summary>Sets one fact for the first agents.</summary>
        public void SetAll(int fact, ReadOnlySpan<double> values)
        {
            fixed (double* first = values) Must(Native.fk_machine_agents_set_all(Own, fact, first, values.Length));
        }

        /// <summary>Sends an event, which holds for the next step only.</summary>
        public void Send(int agent, int sent) => Must(Native.fk_machine_agents_send(Own, agent, sent));

        /// <summary>Says how long the next step is, if the machine has <c>dt</c>. Call it once before each step.</summary>
        public void SetDt(double seconds, int agent = Any) => Must(Native.fk_machine_agents_set_dt(Own, agent, seconds));

        /// <summary>Steps one agent, or all. The next step overwrites the commands.</summary>
        public ReadOnlySpan<Command> Step(int agent = Any) => Kept(Got(Native.fk_machine_agents_step(Own, agent, out var raw), raw));

        /// <summary>The innermost state that an agent is in.</summary>
        public int State(int agent) => Got(Native.fk_machine_agents_state(Own, agent, out var state), state);

        /// <summary>The innermost state of each region that is active.</summary>
        public int[] States(int agent) => Filled((int* b, UIntPtr c, out UIntPtr l) => Native.fk_machine_agents_states(Own, agent, b, c, out l));

        /// <summary>Keeps the latest steps in so many bytes. 0 stops it.</summary>
        public void Record(int bytes) => Must(Native.fk_machine_agents_record(Own, (UIntPtr)checked((uint)bytes)));

        /// <summary>The same for the chosen agents alone.</summary>
        public void RecordChosen(ReadOnlySpan<int> chosen, int bytes)
        {
            fixed (int* first = chosen) Must(Native.fk_machine_agents_record_chosen(Own, first, (UIntPtr)chosen.Length, (UIntPtr)checked((uint)bytes)));
        }

        /// <summary>The latest steps, as a file for <c>foreknow why</c>.</summary>
        public byte[] Recording() => Filled((byte* b, UIntPtr c, out UIntPtr l) => Native.fk_machine_agents_recording(Own, b, c, out l));

        /// <summary>Whether an agent is in a state, or in one inside it.</summary>
        public bool IsIn(int agent, int state) => Got(Native.fk_machine_agents_is_in(Own, agent, state, out var isIn), isIn) != 0;

        /// <summary>Reads a variable.</summary>
        public int Get(int agent, int variable) => Got(Native.fk_machine_agents_get(Own, agent, variable, out var value), value);

        /// <summary>All that one agent remembers.</summary>
        public byte[] Snapshot(int agent) => Filled((byte* b, UIntPtr c, out UIntPtr l) => Native.fk_machine_agents_snapshot(Own, agent, b, c, out l));

        /// <summary>Takes an agent back to a snapshot.</summary>
        public void Restore(int agent, ReadOnlySpan<byte> snapshot)
        {
            fixed (byte* first = snapshot) Must(Native.fk_machine_agents_restore(Own, agent, first, (UIntPtr)snapshot.Length));
        }

        /// <summary>One agent as a saved game. Unlike a snapshot, it loads after the machine has been edited.</summary>
        public byte[] Save(int agent) => Filled((byte* b, UIntPtr c, out UIntPtr l) => Native.fk_machine_agents_save(Own, agent, b, c, out l));

        /// <summary>Makes an agent that of a save. The report has the commands of the states that this newly enters.</summary>
        public LoadReport Load(int agent, ReadOnlySpan<byte> save, params (string OldName, string NewName)[] renames)
        {
            using var native = new NativeRenames(renames);
            fixed (byte* first = save)
            fixed (RawRename* pairs = native.Items)
            {
                Must(Native.fk_machine_agents_load(Own, agent, first, (UIntPtr)save.Length, pairs, (UIntPtr)renames.Length, out var commands, out var report));
                var loaded = new LoadReport(report, commands);
                GC.KeepAlive(Own);
                return loaded;
            }
        }
    }

    /// <summary>Another name for <see cref="MachineAgents"/>.</summary>
    public sealed class Crowd : MachineAgents
    {
        /// <summary>An empty set of agents.</summary>
        public Crowd(Machine machine) : base(machine) { }
    }
}
