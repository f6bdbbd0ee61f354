using System;
using System.Runtime.InteropServices;

namespace Foreknow
{
    /// <summary>One world to play.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly struct Trial
    {
        /// <summary>The seed of all that is random in it. It is below 2^31.</summary>
        public readonly ulong Seed;
        /// <summary>How many agents it has.</summary>
        public readonly int Agents;
        /// <summary>How many distinct trees they run.</summary>
        public readonly int Trees;
    }

    /// <summary>How far a run has come.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly struct Progress
    {
        /// <summary>The generations played. After the last, the finalists still have trials.</summary>
        public readonly int Generation;
        /// <summary>The generations to be played in all.</summary>
        public readonly int Generations;
        /// <summary>The fitness of the last generation's leader.</summary>
        public readonly double Best;
        /// <summary>The mean fitness there.</summary>
        public readonly double Mean;
    }

    /// <summary>A run of an experiment: ask for trials, play them, report, and tell. It needs the full library.</summary>
    public sealed unsafe class Evolution : Handle
    {
        /// <summary>Starts a run, with TOML such as "seed = 3" laid over the file, or goes on from a checkpoint.</summary>
        public Evolution(string path, string changes = null, string checkpoint = null)
            : base(Got(Native.fk_evolution_new(path, changes, checkpoint, out var made), made)) { }

        /// <summary>How many trials there are to play. 0 means that the run is done.</summary>
        public int Ask() => Got(Native.fk_evolution_ask(Own, out var trials), trials);

        /// <summary>Describes a trial.</summary>
        public Trial Trial(int trial) => Got(Native.fk_evolution_trial(Own, trial, out var found), found);

        /// <summary>Which of a trial's trees an agent runs.</summary>
        public int TreeOf(int trial, int agent) => Got(Native.fk_evolution_agent(Own, trial, agent, out var tree), tree);

        /// <summary>One of a trial's trees.</summary>
        public Tree Tree(int trial, int tree) => new Tree(Got(Native.fk_evolution_tree(Own, trial, tree, out var made), made));

        /// <summary>The population that one of a trial's trees is of.</summary>
        public string Population(int trial, int tree) =>
            Text((byte* b, UIntPtr c, out UIntPtr l) => Native.fk_evolution_population(Own, trial, tree, b, c, out l));

        /// <summary>Adds to a measure of an agent.</summary>
        public void Report(int trial, int agent, string measure, double amount) => Must(Native.fk_evolution_report(Own, trial, agent, measure, amount));

        /// <summary>Says that all the trials have been played and reported.</summary>
        public Progress Tell() => Got(Native.fk_evolution_tell(Own, out var progress), progress);

        /// <summary>All that the run has been told.</summary>
        public string Checkpoint() => Text((byte* b, UIntPtr c, out UIntPtr l) => Native.fk_evolution_checkpoint(Own, b, c, out l));

        /// <summary>The best tree of a run that is done. With a folder, its results are written there.</summary>
        public Tree Result(string folder = null) => new Tree(Got(Native.fk_evolution_result(Own, folder, out var made), made));

        /// <summary>Another name for <see cref="Result"/>.</summary>
        public Tree Harvest(string folder = null) => Result(folder);
    }
}
