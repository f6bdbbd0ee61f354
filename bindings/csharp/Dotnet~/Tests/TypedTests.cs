using System;
using System.Linq;
using System.Numerics;
using Foreknow;
using ScoutBindings;
using Turret = Game.Turret;

// Generated bindings, saves and profiles. The test script writes the bindings.
internal static partial class Tests
{
    public static void EachTypeGoesInAndComesOut()
    {
        using var scouts = new Agents(Tree.Open("scout.xml"), 2, 7);
        var keys = new Bindings(scouts).Keys;
        keys.Keys_.Set(1, 3);
        keys.Santé.Set(1, true);
        keys.Distance.Set(1, 2.5f);
        keys.Enemy.Set(1, long.MaxValue);
        keys.EnemyPos.Set(1, new Vector3(1, 2, 0.1f));
        keys.CallSign.Set(1, "fox");
        keys.Note.Set(1, 5);
        Expect(keys.Keys_.Get(1) == 3 && keys.Santé.Get(1) && keys.Distance.Get(1) == 2.5 && keys.Enemy.Get(1) == long.MaxValue);
        Expect(keys.EnemyPos.Get(1).Z == 0.1f && keys.CallSign.Get(1) == "fox" && keys.Note.Get(1).Integer == 5);
        foreach (var mood in Enum.GetValues<MoodValue>())
        {
            keys.Mood.Set(1, mood);
            Expect(keys.Mood.Get(1) == mood);
        }
        keys.EnemyPos.Unset(1);
        Expect(!keys.EnemyPos.TryGet(1, out _) && !keys.Enemy.TryGet(0, out _));
    }

    public static void ACommandIsAnEnumAndItsPortsHaveTypes()
    {
        using var scouts = new Agents(Tree.Open("scout.xml"), 1, 7);
        var bound = new Bindings(scouts);
        var command = scouts.Tick()[1];
        Expect(bound.Leaves.Of(command.Action) == Leaf.MoveTo && Ports.MoveTo.Goal.Get(scouts, command) == new Vector3(1, 2, 3));
        bound.Keys.SeesEnemy.Set(0, true);
        bound.Keys.Enemy.Set(0, 42);
        command = scouts.Tick()[1];
        Expect(Ports.MoveTo.Speed.Get(scouts, command) == 4.5);
        Expect(Throws<ForeknowException>(() => new Port<int>("speed", KeyType.Int).Get(scouts, command)).Message.Contains("holds `4.5`"));
        scouts.Finish(0, bound.Leaves.Number(Leaf.MoveTo), true);
        command = scouts.Tick()[0];
        Expect(Ports.Attack.Target.Get(scouts, command) == 42 && Ports.Attack.Mood.Get(scouts, command) == MoodValue.InARage);
    }

    public static void TypedKeysMakeNoGarbage()
    {
        using var scouts = new Agents(Tree.Open("scout.xml"), 1, 7);
        var bound = new Bindings(scouts);
        long before = 0;
        for (var tick = 0; tick < 20; tick++)
        {
            if (tick == 10) before = GC.GetAllocatedBytesForCurrentThread();
            bound.Keys.Health.Set(0, bound.Keys.Health.Get(0) + 1);
            bound.Keys.EnemyPos.Set(0, bound.Keys.EnemyPos.Get(0) + Vector3.One);
            bound.Keys.Mood.Set(0, MoodValue.Calm);
            _ = bound.Leaves.Of(bound.Leaves.Number(Leaf.Attack));
        }
        Expect(GC.GetAllocatedBytesForCurrentThread() == before);
    }

    public static void ANumberOutOfRangeIsNamedOrClampedByTreesAndMachinesAlike()
    {
        using var scouts = new Agents(Tree.Open("scout.xml"), 1, 7);
        var health = new Bindings(scouts).Keys.Health;
        Expect(Throws<ForeknowException>(() => health.Set(0, 120)).Message == "`health` must be a whole number from 0 to 100, not 120");
        health.SetClamped(0, 120);
        Expect(health.Get(0) == 100);

        using var turrets = new MachineAgents(Machine.Open("turret.toml"));
        var bound = new Turret.Bindings(turrets);
        var agent = turrets.Add(7);
        Expect(Throws<ForeknowException>(() => bound.Keys.Armour.Set(agent, 120)).Message == "`armour` must be a whole number from 0 to 100, not 120");
        bound.Keys.Armour.SetClamped(agent, 120);
        bound.Keys.Powered.Set(agent, true);
        bound.Keys.Light.Set(agent, Turret.LightValue.Night);
        bound.Keys.Hit.Send(agent);
        Expect(bound.Commands.Of(turrets.Step()[0].Action) == Turret.CommandId.OpenFire && bound.States.Of(turrets.State(agent)) == Turret.StateId.Firing);
        Expect(bound.Keys.Shots.Get(agent) == 3 && bound.Keys.Mode.Get(agent) == Turret.ModeValue.Burst);
    }

    public static void AFileThatTheBindingsDoNotFitIsRefused()
    {
        Expect(Throws<ForeknowException>(() => _ = new Bindings(new Agents(Tree.Open("patched-scout.xml"), 1, 7))).Message.Contains("`health`"));
        Expect(Throws<ForeknowException>(() => _ = new Turret.Bindings(new MachineAgents(Machine.Open("patched-turret.toml")))).Message.Contains("`shoot`"));
    }

    public static void ASaveLoadsAfterAPatch()
    {
        using var scouts = new Agents(Tree.Open("scout.xml"), 2, 7);
        using var patched = new Agents(Tree.Open("patched-scout.xml"), 0, 0);
        new Bindings(scouts).Keys.Health.Set(1, 70);
        scouts.Tick(1);
        var report = patched.Load(scouts.Save(), ("health", "hp"));
        Expect(patched.Get(1, patched.Find(Names.Keys, "hp")).Integer == 70 && report.ToString().Contains("halted the node `MoveTo`"));
        Expect(report.Items.Single(item => item.Name == "MoveTo") is { Subject: LoadSubject.Node, Outcome: LoadOutcome.Halted, Agents: [1] });

        using var turrets = new MachineAgents(Machine.Open("turret.toml"));
        using var sentries = new MachineAgents(Machine.Open("sentry.fkb"));
        turrets.Step(turrets.Add(7));
        Expect(sentries.Load(sentries.Add(7), turrets.Save(0)).Commands.Count == 1);
        Expect(sentries.Load(0, turrets.Save(0), ("Idle", "Flee")).Commands.Count == 0 && sentries.IsIn(0, sentries.Find(Names.States, "Flee")));
    }

    public static void ChosenAgentsAreRecordedAndNodesAreProfiled()
    {
        using var scouts = new Agents(Tree.Open("scout.xml"), 100, 7);
        scouts.Profile();
        scouts.Record(1 << 20);
        scouts.Tick();
        var ofAll = scouts.Recording().Length;
        scouts.RecordChosen(new[] { 7 }, 1 << 20);
        scouts.Tick();
        Expect(scouts.Recording().Length < ofAll && scouts.NodeProfiles()[0].Calls == 200);
    }
}
