using System;

namespace Foreknow
{
    /// <summary>An entry of a tree's blackboard. It belongs to the agents that it was made for.</summary>
    public sealed class TypedKey<T>
    {
        private readonly Agents agents;
        private readonly KeyType<T> type;

        /// <summary>It throws unless the tree has this name with this type.</summary>
        public TypedKey(Agents agents, string name, KeyType<T> type)
        {
            this.agents = agents;
            this.type = type;
            Number = type.Find(agents, Names.Keys, name);
        }

        /// <summary>For the calls that take a number, such as <see cref="Agents.SetAll"/>.</summary>
        public int Number { get; }

        /// <summary>A value out of range is an exception that names the entry.</summary>
        public void Set(int agent, T value) => type.Set(agents, agent, Number, value);

        /// <summary>A number out of range counts as the nearest end.</summary>
        public void SetClamped(int agent, T value) => type.SetClamped(agents, agent, Number, value);

        /// <summary>Empties a vec3, an entity, a text or an undeclared entry.</summary>
        public void Unset(int agent) => agents.Set(agent, Number, default);

        /// <summary>Its value, or the default if it has none.</summary>
        public T Get(int agent) => TryGet(agent, out var value) ? value : default;

        /// <summary>Says whether it has a value.</summary>
        public bool TryGet(int agent, out T value) => type.TryGet(agents, agent, Number, out value);
    }

    /// <summary>A leaf's port. It is read for the leaf of a command, and a value of another type is an exception.</summary>
    public sealed class Port<T>
    {
        private readonly string name;
        private readonly KeyType<T> type;

        /// <summary>The port with this name.</summary>
        public Port(string name, KeyType<T> type)
        {
            this.name = name;
            this.type = type;
        }

        /// <summary>Its value, or the default if it has none.</summary>
        public T Get(Agents agents, Command command) => TryGet(agents, command, out var value) ? value : default;

        /// <summary>Says whether it has a value.</summary>
        public bool TryGet(Agents agents, Command command, out T value) => type.TryGetPort(agents, command, name, out value);
    }

    /// <summary>A fact of a machine. It belongs to the agents that it was made for.</summary>
    public sealed class TypedFact<T>
    {
        private readonly MachineAgents agents;
        private readonly KeyType<T> type;

        /// <summary>It throws unless the machine has this name with this type.</summary>
        public TypedFact(MachineAgents agents, string name, KeyType<T> type)
        {
            this.agents = agents;
            this.type = type;
            Number = type.Find(agents, Names.Facts, name);
        }

        /// <summary>For the calls that take a number, such as <see cref="MachineAgents.SetAll"/>.</summary>
        public int Number { get; }

        /// <summary>A value out of range is an exception that names the fact.</summary>
        public void Set(int agent, T value) => agents.SetExactly(agent, Number, type.ToNumber(value));

        /// <summary>A number out of range counts as the nearest end.</summary>
        public void SetClamped(int agent, T value) => agents.Set(agent, Number, type.ToNumber(value));
    }

    /// <summary>A variable of a machine. It belongs to the agents that it was made for.</summary>
    public sealed class TypedVariable<T>
    {
        private readonly MachineAgents agents;
        private readonly KeyType<T> type;
        private readonly int number;

        /// <summary>It throws unless the machine has this name with this type.</summary>
        public TypedVariable(MachineAgents agents, string name, KeyType<T> type)
        {
            this.agents = agents;
            this.type = type;
            number = type.Find(agents, Names.Variables, name);
        }

        /// <summary>Its value.</summary>
        public T Get(int agent) => type.OfNumber(agents.Get(agent, number));
    }

    /// <summary>An event of a machine. It belongs to the agents that it was made for.</summary>
    public sealed class TypedEvent
    {
        private readonly MachineAgents agents;
        private readonly int number;

        /// <summary>It throws unless the machine has this event.</summary>
        public TypedEvent(MachineAgents agents, string name)
        {
            this.agents = agents;
            number = agents.Find(Names.Events, name);
        }

        /// <summary>Sends it, for the next step only.</summary>
        public void Send(int agent) => agents.Send(agent, number);
    }

    /// <summary>Goes between a generated enum and the numbers in a list, such as a command's action or a machine's state.</summary>
    public sealed class NameTable<T> where T : struct, Enum
    {
        private readonly EnumNames<T> names;
        /// <summary>For each number of the list, its place in the enum or -1.</summary>
        private readonly int[] positions;

        /// <summary>It throws if the list is of actions, and has one that the enum lacks.</summary>
        public NameTable(Handle agents, Names list, params string[] known)
        {
            names = new EnumNames<T>(known);
            if (list == Names.Actions) Handle.Must(Native.fk_require_actions(agents.Own, names.Joined));
            positions = Array.ConvertAll(agents.List(list), name => names.PositionOf(name));
        }

        /// <summary>The value for a number, or null if its name is newer than the bindings.</summary>
        public T? Of(int number)
        {
            var position = (uint)number < positions.Length ? positions[number] : -1;
            return position < 0 ? null : names.Values[position];
        }

        /// <summary>The number for a value, or <see cref="Handle.Any"/> if the file no longer has it.</summary>
        public int Number(T value) => Array.IndexOf(positions, names.PositionOf(value));
    }
}
