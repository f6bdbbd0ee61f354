using System;
using System.Linq;
using System.Runtime.InteropServices;

namespace Foreknow
{
    /// <summary>Which paths a temporal operator speaks of.</summary>
    public enum Paths
    {
        /// <summary>Some path.</summary>
        Some = 16,
        /// <summary>All paths.</summary>
        All = 32,
        /// <summary>All paths, if the NPC chooses well.</summary>
        Force = 64,
    }

    /// <summary>A goal over the game's own numbered atoms.</summary>
    public sealed class Formula
    {
        internal readonly Term[] Terms;

        private Formula(int op, Formula p = null, Formula q = null, int first = 0, int? last = null)
        {
            var own = new Term { Op = last.HasValue ? op + 128 : op, First = first, Last = last ?? 0 };
            Terms = new[] { p, q }.SelectMany(part => part?.Terms ?? Array.Empty<Term>()).Append(own).ToArray();
        }

        /// <summary>What <see cref="IWorld.Holds"/> is asked about.</summary>
        public static Formula Atom(int number) => new Formula(0, first: number);

        /// <summary>Not.</summary>
        public static Formula operator !(Formula p) => new Formula(2, p);

        /// <summary>And.</summary>
        public static Formula operator &(Formula p, Formula q) => new Formula(3, p, q);

        /// <summary>Or.</summary>
        public static Formula operator |(Formula p, Formula q) => new Formula(4, p, q);

        /// <summary>If this, then that.</summary>
        public Formula Implies(Formula other) => new Formula(5, this, other);

        /// <summary>In the next step.</summary>
        public Formula Next(Paths paths) => new Formula(6 + (int)paths, this);

        /// <summary>At some step, perhaps within so many.</summary>
        public Formula Eventually(Paths paths, int? within = null) => new Formula(7 + (int)paths, this, last: within);

        /// <summary>At every step, perhaps only within so many.</summary>
        public Formula Always(Paths paths, int? within = null) => new Formula(8 + (int)paths, this, last: within);

        /// <summary>This until the goal.</summary>
        public Formula Until(Paths paths, Formula goal, int? within = null) => new Formula(9 + (int)paths, this, goal, last: within);
    }

    [StructLayout(LayoutKind.Sequential)]
    internal struct Term
    {
        public int Op, First, Last;
    }
}
