using System;
using System.Collections.Generic;
using System.Numerics;

namespace Foreknow
{
    /// <summary>The types that a key can have. The code from <c>foreknow bindings</c> names them.</summary>
    public static class KeyType
    {
        /// <summary>Any type, or none.</summary>
        public static readonly KeyType<Value> Any = new(NativeType.Any, value => value, value => value);

        /// <summary>True or false.</summary>
        public static readonly KeyType<bool> Bool = new(NativeType.Bool, truth => truth, value => value.Integer != 0);

        /// <summary>A whole number.</summary>
        public static readonly KeyType<int> Int = new(NativeType.Int, number => (long)number, value => (int)value.Integer);

        /// <summary>A real number.</summary>
        public static readonly KeyType<double> Float = new(NativeType.Float, number => number, value => value.Real);

        /// <summary>Three floats.</summary>
        public static readonly KeyType<Vector3> Vec3 = new Vec3Type();

        /// <summary>The game's handle of 64 bits.</summary>
        public static readonly KeyType<long> Entity = new(NativeType.Entity, handle => handle, value => value.Integer);

        /// <summary>A text. Null is no value.</summary>
        public static readonly KeyType<string> Text = new(NativeType.Text, text => text ?? "", value => value.Text);

        /// <summary>An enum whose values, from 0, have these names.</summary>
        public static KeyType<T> List<T>(params string[] members) where T : struct, Enum => new ListType<T>(new EnumNames<T>(members));
    }

    /// <summary>How a <typeparamref name="T"/> goes to the library and back.</summary>
    public class KeyType<T>
    {
        private readonly NativeType type;
        private readonly Func<T, Value> toValue;
        private readonly Func<Value, T> ofValue;

        internal KeyType(NativeType type, Func<T, Value> toValue, Func<Value, T> ofValue)
        {
            this.type = type;
            this.toValue = toValue;
            this.ofValue = ofValue;
        }

        private protected virtual string Members => null;

        internal int Find(Handle agents, Names list, string name) =>
            Handle.Got(Native.fk_find_typed(agents.Own, (int)list, name, (int)type, Members, out var number), number);

        internal virtual void Set(Agents agents, int agent, int key, T value) => agents.Set(agent, key, toValue(value));

        internal virtual void SetClamped(Agents agents, int agent, int key, T value) => agents.SetClamped(agent, key, toValue(value));

        internal virtual bool TryGet(Agents agents, int agent, int key, out T value) => TryConvert(agents.Get(agent, key), out value);

        internal virtual bool TryGetPort(Agents agents, Command command, string port, out T value)
        {
            Handle.Must(Native.fk_agents_port_typed(agents.Own, command.Agent, command.Node, port, (int)type, out var raw));
            return TryConvert(Value.Of(raw), out value);
        }

        /// <summary>A machine holds every value as a number.</summary>
        internal virtual double ToNumber(T value) => toValue(value).Real;

        internal virtual T OfNumber(int number) => ofValue((long)number);

        private bool TryConvert(Value given, out T value)
        {
            var isSet = given.Kind != ValueKind.Unset;
            value = isSet ? ofValue(given) : default;
            return isSet;
        }
    }

    /// <summary>The C library's FK_TYPE constants.</summary>
    internal enum NativeType { Any, Bool, Int, Float, Vec3, Entity, Text, List }

    /// <summary>A <see cref="Value"/> holds no vec3, so these have calls of their own.</summary>
    internal sealed class Vec3Type : KeyType<Vector3>
    {
        public Vec3Type() : base(NativeType.Vec3, null, null) { }

        internal override void Set(Agents agents, int agent, int key, Vector3 value) => agents.SetVec3(agent, key, value);

        internal override void SetClamped(Agents agents, int agent, int key, Vector3 value) => agents.SetVec3(agent, key, value);

        internal override bool TryGet(Agents agents, int agent, int key, out Vector3 value) => Unwrap(agents.GetVec3(agent, key), out value);

        internal override bool TryGetPort(Agents agents, Command command, string port, out Vector3 value) =>
            Unwrap(agents.PortVec3(command.Agent, command.Node, port), out value);

        private static bool Unwrap(Vector3? given, out Vector3 value)
        {
            value = given.GetValueOrDefault();
            return given.HasValue;
        }
    }

    /// <summary>A tree takes a member by its name, which stays right after a reload. A machine takes its position.</summary>
    internal sealed class ListType<T> : KeyType<T> where T : struct, Enum
    {
        private readonly EnumNames<T> names;

        public ListType(EnumNames<T> names) : base(NativeType.List, member => names.NameOf(member), value => names.Of(value.Text)) => this.names = names;

        private protected override string Members => names.Joined;

        internal override double ToNumber(T value) => names.PositionOf(value);

        internal override T OfNumber(int number) => names.Values[number];
    }

    /// <summary>The values of a generated enum and their names, in a form that is used without boxing.</summary>
    internal sealed class EnumNames<T> where T : struct, Enum
    {
        public readonly T[] Values = (T[])Enum.GetValues(typeof(T));
        private readonly Dictionary<T, int> positions = new();
        private readonly string[] names;

        public EnumNames(string[] names)
        {
            if (names.Length != Values.Length) throw new ArgumentException($"{typeof(T).Name} has {Values.Length} values", nameof(names));
            this.names = names;
            for (var at = 0; at < Values.Length; at++) positions.Add(Values[at], at);
        }

        /// <summary>The names as the library takes them.</summary>
        public string Joined => string.Join('\u001f', names) + '\u001f';

        public int PositionOf(T value) => positions[value];

        /// <summary>-1 if there is no such name.</summary>
        public int PositionOf(string name) => Array.IndexOf(names, name);

        public string NameOf(T value) => names[positions[value]];

        public T Of(string name)
        {
            var position = PositionOf(name);
            return position >= 0 ? Values[position] : throw new InvalidOperationException($"{typeof(T).Name} has no value for `{name}`");
        }
    }
}
