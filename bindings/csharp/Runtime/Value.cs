using System;
using System.Runtime.InteropServices;

namespace Foreknow
{
    /// <summary>The type of a <see cref="Value"/>.</summary>
    public enum ValueKind
    {
        /// <summary>There is none.</summary>
        Unset,
        /// <summary>True or false.</summary>
        Bool,
        /// <summary>A whole number.</summary>
        Int,
        /// <summary>A real number.</summary>
        Real,
        /// <summary>A text.</summary>
        Text,
    }

    /// <summary>A value of a blackboard, a port or a state. Only one that is a text makes garbage.</summary>
    public readonly struct Value
    {
        private Value(ValueKind kind, long integer, double real, string text) => (Kind, Integer, Real, Text) = (kind, integer, real, text);

        /// <summary>Its type.</summary>
        public ValueKind Kind { get; }

        /// <summary>It as a whole number. True is 1.</summary>
        public long Integer { get; }

        /// <summary>It as a real number.</summary>
        public double Real { get; }

        /// <summary>Its text, or null.</summary>
        public string Text { get; }

        /// <summary>A truth.</summary>
        public static implicit operator Value(bool truth) => new Value(ValueKind.Bool, truth ? 1 : 0, truth ? 1 : 0, null);

        /// <summary>A whole number.</summary>
        public static implicit operator Value(long number) => new Value(ValueKind.Int, number, number, null);

        /// <summary>A real number.</summary>
        public static implicit operator Value(double number) => new Value(ValueKind.Real, (long)number, number, null);

        /// <summary>A text.</summary>
        public static implicit operator Value(string text) => new Value(ValueKind.Text, 0, 0, text);

        internal static Value Of(RawValue raw) =>
            new Value(raw.Kind, raw.Integer, raw.Real, raw.Kind == ValueKind.Text ? Marshal.PtrToStringUTF8(raw.Text) : null);

        /// <summary>The caller frees its text.</summary>
        internal RawValue ToRaw() => new RawValue { Kind = Kind, Integer = Integer, Real = Real, Text = Marshal.StringToCoTaskMemUTF8(Text) };
    }

    [StructLayout(LayoutKind.Sequential)]
    internal struct RawValue
    {
        public ValueKind Kind;
        public long Integer;
        public double Real;
        public IntPtr Text;
    }
}
