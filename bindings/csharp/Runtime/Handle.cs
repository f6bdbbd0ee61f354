using System;
using System.Runtime.InteropServices;
using System.Text;

namespace Foreknow
{
    /// <summary>Why a call failed.</summary>
    public enum ErrorCode
    {
        /// <summary>It did not.</summary>
        Ok,
        /// <summary>The object is of another kind.</summary>
        BadHandle,
        /// <summary>A number or a value is out of range.</summary>
        BadArgument,
        /// <summary>A file, a snapshot or a text cannot be used.</summary>
        BadInput,
        /// <summary>There is nothing of that name, or no one state with those values.</summary>
        NotFound,
        /// <summary>A buffer is too small.</summary>
        TooSmall,
        /// <summary>Another call is using the object.</summary>
        Busy,
        /// <summary>A node had a fault.</summary>
        TickFault,
        /// <summary>The runtime-only library cannot do this.</summary>
        Unsupported,
        /// <summary>A bug in Foreknow.</summary>
        Internal,
    }

    /// <summary>A call failed.</summary>
    public sealed unsafe class ForeknowException : Exception
    {
        internal ForeknowException(ErrorCode code) : base(LastError()) => Code = code;

        /// <summary>The kind of failure.</summary>
        public ErrorCode Code { get; }

        internal static string LastError() => Marshal.PtrToStringUTF8((IntPtr)Native.fk_last_error());
    }

    /// <summary>The lists of names that objects have. Look a name up once, and use its number in each frame.</summary>
    public enum Names
    {
        /// <summary>A tree's blackboard entries, or a domain's facts and variables.</summary>
        Keys,
        /// <summary>A tree's leaves, a machine's commands, or the actions of a domain, a table or a model.</summary>
        Actions,
        /// <summary>A tree's nodes.</summary>
        Nodes,
        /// <summary>A machine's facts.</summary>
        Facts,
        /// <summary>A machine's events.</summary>
        Events,
        /// <summary>A machine's variables.</summary>
        Variables,
        /// <summary>A machine's states.</summary>
        States,
        /// <summary>A machine's attributes.</summary>
        Attributes,
        /// <summary>A machine's relations.</summary>
        Relations,
        /// <summary>A machine's NPCs.</summary>
        Roster,
        /// <summary>The goals of a domain or a table, or the formulas stored in a model.</summary>
        Goals,
        /// <summary>The properties of the states of a table or a model.</summary>
        Properties,
    }

    internal sealed class NativeHandle : SafeHandle
    {
        public NativeHandle() : base(IntPtr.Zero, true) { }

        public override bool IsInvalid => handle == IntPtr.Zero;

        protected override bool ReleaseHandle() => Native.fk_free(handle) == ErrorCode.Ok;
    }

    /// <summary>Owns a native object. Trees, machines and domains may be shared by threads; the rest serve one at a time.</summary>
    public abstract unsafe class Handle : IDisposable
    {
        /// <summary>Every agent, any node, or no action.</summary>
        public const int Any = -1;

        internal readonly NativeHandle Own;
        private Command[] commands = new Command[16];

        internal delegate ErrorCode Filler<T>(T* buffer, UIntPtr capacity, out UIntPtr length) where T : unmanaged;

        internal Handle(NativeHandle own) => Own = own;

        /// <summary>Frees it. What was made from it stays good.</summary>
        public void Dispose() => Own.Dispose();

        /// <summary>The number of a name in a list.</summary>
        public int Find(Names list, string name) => Got(Native.fk_find(Own, (int)list, name, out var number), number);

        /// <summary>The names of a list, by number.</summary>
        public string[] List(Names list)
        {
            var names = new string[Got(Native.fk_count(Own, (int)list, out var count), count)];
            for (var at = 0; at < names.Length; at++)
            {
                var number = at;
                names[at] = Text((byte* b, UIntPtr c, out UIntPtr l) => Native.fk_name(Own, (int)list, number, b, c, out l));
            }
            return names;
        }

        internal static void Must(ErrorCode code)
        {
            if (code != ErrorCode.Ok) throw new ForeknowException(code);
        }

        internal static T Got<T>(ErrorCode code, T value) => code == ErrorCode.Ok ? value : throw new ForeknowException(code);

        internal static NativeHandle Loaded(ReadOnlySpan<byte> bytes)
        {
            fixed (byte* first = bytes) return Got(Native.fk_load(first, (UIntPtr)bytes.Length, out var made), made);
        }

        internal static NativeHandle Opened(string path) => Got(Native.fk_open(path, out var made), made);

        internal static NativeHandle Parsed(string name, string text) => Got(Native.fk_parse(name, text, out var made), made);

        internal static T[] Filled<T>(Filler<T> fill) where T : unmanaged
        {
            for (var items = Array.Empty<T>(); ;)
            {
                fixed (T* first = items)
                {
                    var code = fill(first, (UIntPtr)items.Length, out var length);
                    if (code != ErrorCode.TooSmall) return Got(code, items);
                    items = new T[(int)length];
                }
            }
        }

        internal static string Text(Filler<byte> fill) => Encoding.UTF8.GetString(Filled(fill)).TrimEnd('\0');

        /// <summary>Commands are copied to an array that is kept, so that no span can outlive native memory.</summary>
        internal ReadOnlySpan<Command> Kept(RawCommands raw)
        {
            var given = new ReadOnlySpan<Command>(raw.Items, (int)raw.Count);
            if (given.Length > commands.Length) commands = new Command[2 * given.Length];
            given.CopyTo(commands);
            GC.KeepAlive(Own);
            return commands.AsSpan(0, given.Length);
        }
    }
}
