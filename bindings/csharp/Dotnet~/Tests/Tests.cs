using System;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Runtime.CompilerServices;
using Foreknow;

/// <summary>Each public method is a test. No framework is used, so that nothing has to be downloaded.</summary>
internal static partial class Tests
{
    public static void TheScenarioEndsInTheKnownHashAlsoByWayOfASnapshot()
    {
        foreach (var (model, file, agents) in new[] { (0, "guard.fkb", 1000), (1, "warden.fkb", 100) })
        foreach (var moves in new[] { false, true })
        {
            using var tree = Tree.Load(File.ReadAllBytes(file));
            var play = new Scenario(tree, agents);
            for (uint tick = 0; tick < 1000; tick++) play.Tick(tick, moves && tick == 500 ? tree : null);
            foreach (var each in play.Guards.Snapshot()) play.Mix(each);
            Expect($"{play.Hash:x16}" == File.ReadAllLines("hash.txt")[model]);
        }
    }

    public static void AStatechartCountsSecondsInEachRegionAndIsRecorded()
    {
        using var drones = new MachineAgents(Machine.Open("drone.fkb"));
        drones.Add(1);
        drones.Record(4096);
        foreach (var commands in new[] { 0, 1, 0 })
        {
            drones.SetDt(0.25);
            Expect(drones.Step().Length == commands);
        }
        Expect(drones.States(0).Select(state => drones.List(Names.States)[state]).SequenceEqual(new[] { "Spinning", "On" }));
        Expect(drones.Recording().Length > 100);
    }

    public static void ATickAStepAndADecisionMakeNoGarbage()
    {
        var play = new Scenario(Tree.Open("guard.fkb"));
        var (sentries, planner) = (new MachineAgents(Machine.Open("sentry.fkb")), new Planner(new Corridor(), 1000, 2000));
        var (goal, health, agent) = (planner.Goal(Formula.Atom(140).Eventually(Paths.Some)), play.Guards.Find(Names.Keys, "health"), sentries.Add(1));
        play.Guards.Watch(1000);
        long before = 0;
        for (uint tick = 0; tick < 200; tick++)
        {
            if (tick == 100) before = GC.GetAllocatedBytesForCurrentThread();
            play.Tick(tick, null);
            play.Guards.Set(0, health, 50);
            play.Guards.Finish(0, 0, true);
            _ = play.Guards.Alarms();
            _ = sentries.Step(agent);
            ulong budget = 1000;
            planner.Clear();
            _ = planner.Decide(goal, 100, ref budget);
        }
        Expect(GC.GetAllocatedBytesForCurrentThread() == before);
    }

    public static void AReloadHaltsAndAlarmsAndRecordingsComeOut()
    {
        using var guards = new Agents(Tree.Open("guard.xml"), 1, 7);
        guards.Watch(1);
        guards.Record(4096);
        var drink = guards.Tick()[0];
        Expect(Enumerable.Range(0, 3).Any(_ => guards.Tick().IsEmpty && guards.Alarms() is [{ Kind: AlarmKind.Unfinished }]));
        Expect(guards.Recording().Length > 100 && guards.IsRunning(0, drink.Node) && guards.Get(0, guards.Find(Names.Keys, "potions")).Integer == 2);
        Expect(guards.Reload(Tree.Open("miner.fkb")) is [{ Kind: CommandKind.Halt } halt] && halt.Action == drink.Action);
        guards.Answer(0, guards.Find(Names.Actions, "HasLamp"), true);
        Expect(guards.Port(0, guards.Tick()[0].Node, "minutes").Text == "5");
    }

    public static void AMachineStepsAndRollsBack()
    {
        using var sentries = new MachineAgents(Machine.Open("sentry.fkb"));
        var saved = sentries.Snapshot(sentries.Add(1));
        sentries.Send(0, sentries.Find(Names.Events, "noise"));
        Expect(sentries.Step().Length == 2 && sentries.List(Names.States)[sentries.State(0)] == "Search");
        sentries.Restore(0, saved);
        Expect(sentries.IsIn(0, sentries.Find(Names.States, "Patrol")));
    }

    public static void TheOldNameOfMachineAgentsWorks()
    {
        using Crowd crowd = new Crowd(Machine.Open("sentry.fkb"));
        crowd.Send(crowd.Add(1), crowd.Find(Names.Events, "noise"));
        Expect(crowd.Step().Length == 2 && crowd.IsIn(0, crowd.Find(Names.States, "Search")));
    }

    public static void ATableAndAModelAgree()
    {
        var (table, model, budget) = (Planner.Open("vault.fkb"), Planner.Open("vault.json"), 1000ul);
        var (hall, goal) = (model.FindState(("room", "hall"), ("key", false)), model.Goal("<<npc>> F exit"));
        var plan = model.Plan(goal, hall, ref budget);
        Expect(plan.Actions.Length == 4 && model.Property(plan.States[4], "room").Text == "gate" && budget < 1000);
        Expect(table.List(Names.Actions)[table.Decide(0, hall, ref budget).Action] == model.List(Names.Actions)[plan.Actions[0]]);
        Expect(table.Satisfying(0).SequenceEqual(model.Satisfying(goal)) && model.Reachable(hall).Length == 7 && model.Successors(hall).Length == 3);
    }

    public static void AnExceptionInTheWorldComesOutOfTheQueryAndLeavesThePlannerUsable()
    {
        var (world, budget) = (new Corridor { IsBroken = true }, 10_000ul);
        using var planner = new Planner(world, 1000, 2000);
        var goal = planner.Goal(Formula.Atom(140).Eventually(Paths.Force, within: 40));
        Throws<InvalidOperationException>(() => planner.Decide(goal, 100, ref budget));
        (world.IsBroken, budget) = (false, ulong.MaxValue);
        Expect(planner.Decide(goal, 100, ref budget) is { Verdict: Verdict.Holds, Action: 1 });
    }

    public static void AGoalTakesAPlaceAndAChangeKeepsTheOtherPlans()
    {
        var world = new GatedCorridor();
        var plenty = ulong.MaxValue;
        var none = 0ul;
        using var planner = new Planner(world, 1000, 2000);
        var reach = Formula.Atom(0).Eventually(Paths.Some);
        var go = planner.GoalWithParameter(reach, 0);
        Expect(planner.PlanWith(go, 140, 100, ref plenty).Cost == 40 && planner.DecideWith(go, 90, 100, ref plenty).Action == 0);
        world.IsShut = true;
        planner.Change(new ulong[] { 120 });
        Expect(planner.DecideWith(go, 90, 100, ref none).Verdict == Verdict.Holds);
        Expect(planner.DecideWith(go, 140, 100, ref none).Verdict == Verdict.OutOfBudget);
        planner.Change(default, new[] { 0 });
        Expect(planner.DecideWith(go, 90, 100, ref none).Verdict == Verdict.OutOfBudget);
        Throws<InvalidOperationException>(() => new Planner(new Corridor(), 10, 20).GoalWithParameter(reach, 0));
    }

    public static void MisuseIsAnExceptionWithItsCause()
    {
        var guards = new Agents(Tree.Open("guard.fkb"), 1, 7);
        Expect(Throws<ForeknowException>(() => guards.Set(0, guards.Find(Names.Keys, "health"), 101)).Message.Contains("`health`"));
        Expect(Throws<ForeknowException>(() => guards.Find(Names.Keys, "santé")).Message.Contains("santé"));
        Expect(Throws<ForeknowException>(() => new Agents(Tree.Open("sentry.fkb"), 1, 0)).Code == ErrorCode.BadHandle);
        Expect(Throws<ForeknowException>(() => Tree.Load(new byte[3])).Code == ErrorCode.BadInput);
        guards.Dispose();
        guards.Dispose();
        Throws<ObjectDisposedException>(() => guards.Tick());
    }

    public static void EvolutionIsAskedAndTold()
    {
        var evolution = new Evolution("miner.toml");
        for (int trials; (trials = evolution.Ask()) > 0; evolution = new Evolution("miner.toml", null, evolution.Checkpoint()))
        {
            for (var trial = 0; trial < trials; trial++)
            {
                for (var agent = 0; agent < evolution.Trial(trial).Agents; agent++)
                {
                    using var miner = new Agents(evolution.Tree(trial, evolution.TreeOf(trial, agent)), 1, 0);
                    evolution.Report(trial, agent, "Gold", miner.Tick() is [var first] && miner.List(Names.Actions)[first.Action] == "Dig" ? 1 : 0);
                }
            }
            Expect(evolution.Tell().Generations == 4);
        }
        Expect(evolution.Result().List(Names.Nodes).SequenceEqual(new[] { "Dig" }));
        // The old name.
        Expect(evolution.Harvest().List(Names.Nodes).SequenceEqual(new[] { "Dig" }));
    }

    public static void TheReadmesGuardStartsItsPatrol()
    {
        var (console, printed) = (Console.Out, new StringWriter());
        Console.SetOut(printed);
        Guard.Run();
        Console.SetOut(console);
        Expect(printed.ToString().StartsWith("guard 0 starts WalkToWaypoint"));
    }

    private static void Main()
    {
        var tests = typeof(Tests).GetMethods(BindingFlags.Public | BindingFlags.Static);
        foreach (var test in tests) test.Invoke(null, null);
        Console.WriteLine($"{tests.Length} passed");
    }

    private static void Expect(bool holds, [CallerArgumentExpression("holds")] string text = null)
    {
        if (!holds) throw new Exception($"{text} is false");
    }

    private static T Throws<T>(Action work) where T : Exception
    {
        try { work(); }
        catch (T error) { return error; }
        throw new Exception($"no {typeof(T).Name} was thrown");
    }

    private sealed class Corridor : IWorld
    {
        public bool IsBroken;

        public int Successors(ulong state, Span<Transition> room)
        {
            (room[0], room[1]) = (new Transition(0, state - 1), new Transition(1, state + 1));
            return 2;
        }

        public bool Holds(ulong state, int atom) => IsBroken ? throw new InvalidOperationException() : state == (ulong)atom;

        public int Estimate(ulong state, int atom) => 0;
    }

    /// <summary>Cell 120 can be left upwards only while the gate is open.</summary>
    private sealed class GatedCorridor : IParameterWorld
    {
        public bool IsShut;

        public int Successors(ulong state, Span<Transition> room)
        {
            (room[0], room[1]) = (new Transition(0, state - 1), new Transition(1, state + 1));
            return IsShut && state == 120 ? 1 : 2;
        }

        public bool Holds(ulong state, int atom) => false;

        public int Estimate(ulong state, int atom) => 0;

        public bool HoldsWith(ulong state, int atom, ulong place) => state == place;

        public int EstimateWith(ulong state, int atom, ulong place) => Math.Abs((int)state - (int)place);
    }

    private sealed class Scenario
    {
        public Agents Guards;
        public ulong Hash = 0xcbf29ce484222325;
        private readonly int[] keys;
        private readonly uint actions;
        private readonly double[][] columns;
        private readonly Report[] reports;

        public Scenario(Tree tree, int agents = 1000)
        {
            Guards = new Agents(tree, agents, 7);
            columns = Enumerable.Range(0, 4).Select(_ => new double[agents]).ToArray();
            reports = new Report[agents];
            keys = new[] { "sees_enemy", "heard_noise", "health", "distance" }.Select(name => Guards.Find(Names.Keys, name)).ToArray();
            actions = (uint)Guards.List(Names.Actions).Length;
        }

        public void Mix(int number) => Hash = (Hash ^ (ulong)number) * 0x100000001b3;

        public void Tick(uint tick, Tree moveTo)
        {
            for (var agent = 0; agent < reports.Length; agent++)
            {
                var x = ((uint)agent * 1000003 + tick / 8) * 2654435761;
                var r = (x ^ x >> 15) * 2246822519;
                r ^= r >> 13;
                (columns[0][agent], columns[1][agent]) = (r % 4 == 0 ? 1 : 0, (r >> 2) % 4 == 0 ? 1 : 0);
                (columns[2][agent], columns[3][agent]) = ((r >> 4) % 101, (r >> 12) % 4);
                reports[agent] = new Report(agent, (int)((r + tick) % actions), (r >> 20) % 4 != 0);
            }
            for (var fact = 0; fact < 4; fact++) Guards.SetAll(keys[fact], columns[fact]);
            Guards.Finish(reports);
            if (moveTo != null)
            {
                var saved = Guards.Snapshot();
                Guards = new Agents(moveTo, 0, 0);
                Guards.Restore(saved);
            }
            Guards.SetDt((tick % 7 + 1) / 60.0);
            foreach (var command in Guards.Tick())
            {
                Mix(command.Agent);
                Mix(command.Action);
                Mix((int)command.Kind);
            }
        }
    }
}
