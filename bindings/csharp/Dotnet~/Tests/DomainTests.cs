using System;
using System.IO;
using System.Linq;
using Foreknow;

// Action files, and SMV models as code.
internal static partial class Tests
{
    public static void TheSoldierGetsThePlanOfCost21AndPlaysItWithoutGarbage()
    {
        foreach (var domain in new[] { Domain.Open("soldier.toml"), Domain.Load(File.ReadAllBytes("soldier.fkb")) })
        {
            using var soldiers = new DomainAgents(domain, 1, states: 10_000);
            var budget = 0UL;
            Expect(soldiers.Choose(0, ref budget).Verdict == Verdict.OutOfBudget);
            budget = 1_000_000;
            var steps = soldiers.Plan(0, ref budget);
            Expect(steps.Verdict == Verdict.Holds && steps.Cost == 21 && steps.Actions.Length == 11 && steps.LoopFrom == -1);
            Expect(steps.Goal == domain.Find(Names.Goals, "Kill") && budget < 1_000_000);
            long before = 0;
            for (var step = 0; step < steps.Actions.Length; step++)
            {
                if (step == 1) before = GC.GetAllocatedBytesForCurrentThread();
                var choice = soldiers.Choose(0, ref budget);
                Expect(choice.Action == steps.Actions[step] && !choice.IsMet);
                soldiers.Finish(0, choice.Action);
            }
            Expect(GC.GetAllocatedBytesForCurrentThread() == before);
            Expect(soldiers.Choose(0, ref budget).IsMet && soldiers.Get(0, domain.Find(Names.Keys, "target_dead")).Integer == 1);
        }
    }

    public static void AFactChangesTheGoalAndAnActionHasArguments()
    {
        using var domain = Domain.Open("courier.toml");
        using var couriers = new DomainAgents(domain, 0, states: 100);
        var courier = couriers.Add();
        var deliver = domain.Find(Names.Goals, "Deliver");
        var budget = ulong.MaxValue;
        Expect(couriers.Choose(courier, ref budget, deliver).Verdict == Verdict.Fails);
        Expect(couriers.Explain(courier).Contains("Nothing brings about `gate_open`"));
        couriers.Set(courier, domain.Find(Names.Keys, "gate_open"), true);
        var action = couriers.Choose(courier, ref budget).Action;
        Expect(domain.ActionId(action) == "Go" && domain.Parameters(action).Single() == "to" && domain.Argument(action, "to") == "yard");
        couriers.Finish(courier, action);
        couriers.RestartGoal(courier);
        Expect(couriers.Get(courier, domain.Find(Names.Keys, "at")).Text == "yard");
        couriers.Reset(courier);
        Expect(couriers.Get(courier, domain.Find(Names.Keys, "at")).Text == "hall" && couriers.Count == 1);
    }

    public static void AModelOf2ToThe60StatesIsADomain()
    {
        using var domain = Domain.Open("counters.smv");
        using var locks = new DomainAgents(domain, 1, states: 10_000);
        var budget = ulong.MaxValue;
        Expect(domain.List(Names.Actions).Length == 6 && locks.Plan(0, ref budget).Actions.Length == 3);
    }

    public static void BadInputToADomainThrows()
    {
        using var domain = Domain.Open("courier.fkb");
        using var couriers = new DomainAgents(domain, 1, states: 100);
        Expect(Throws<ForeknowException>(() => Domain.Open("guard.fkb")).Message.Contains("is of a tree"));
        Expect(Throws<ForeknowException>(() => Domain.Parse("odd.toml", "format = 1\n[actions.Go]\nwhen = 'x'")).Code == ErrorCode.BadInput);
        Expect(Throws<ForeknowException>(() => new DomainAgents(domain, 1, states: -1)).Code == ErrorCode.BadArgument);
        Expect(Throws<ForeknowException>(() => couriers.Set(0, domain.Find(Names.Keys, "at"), "moat")).Message.Contains("moat"));
        Expect(Throws<ForeknowException>(() => couriers.Finish(0, 0)).Message.Contains("latest choice"));
    }

    public static void TheReadmesSoldierShoots()
    {
        var console = Console.Out;
        var printed = new StringWriter();
        Console.SetOut(printed);
        Soldier.Run();
        Console.SetOut(console);
        Expect(printed.ToString().TrimEnd().EndsWith("shoot"));
    }
}
