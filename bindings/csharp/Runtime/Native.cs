using System;
using System.Runtime.InteropServices;

namespace Foreknow
{
    /// <summary>The functions of foreknow.h. Its 32-bit numbers are ints here, so FK_ANY is -1.</summary>
    internal static unsafe class Native
    {
#if UNITY_IOS && !UNITY_EDITOR
        private const string Library = "__Internal";
#else
        private const string Library = "foreknow";
#endif
        private const CallingConvention Cdecl = CallingConvention.Cdecl;
        private const UnmanagedType Utf8 = UnmanagedType.LPUTF8Str;

        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern IntPtr fk_last_error();
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern ErrorCode fk_agents_new(
            NativeHandle tree,
            int count,
            ulong seed,
            out NativeHandle result);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern ErrorCode fk_agents_count(NativeHandle agents, out int count);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern ErrorCode fk_agents_add(NativeHandle agents, out int agent);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern ErrorCode fk_agents_reset(NativeHandle agents, int agent);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern ErrorCode fk_agents_set(NativeHandle agents, int agent, int key, RawValue* value);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern ErrorCode fk_agents_set_all(NativeHandle agents, int key, double* values, int count);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern ErrorCode fk_agents_get(NativeHandle agents, int agent, int key, out RawValue value);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern ErrorCode fk_agents_port(
            NativeHandle agents,
            int agent,
            int node,
            [MarshalAs(Utf8)] string port,
            out RawValue value);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern ErrorCode fk_agents_is_running(
            NativeHandle agents,
            int agent,
            int node,
            out uint is_running);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern ErrorCode fk_agents_answer(NativeHandle agents, int agent, int action, uint holds);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern ErrorCode fk_agents_finish(NativeHandle agents, Report* reports, UIntPtr count);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern ErrorCode fk_agents_tick(NativeHandle agents, int agent, out RawCommands commands);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern ErrorCode fk_agents_halt(NativeHandle agents, int agent, out RawCommands commands);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern ErrorCode fk_agents_reload(
            NativeHandle agents,
            NativeHandle tree,
            out RawCommands commands);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern ErrorCode fk_agents_snapshot(
            NativeHandle agents,
            byte* buffer,
            UIntPtr capacity,
            out UIntPtr length);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern ErrorCode fk_agents_restore(NativeHandle agents, byte* bytes, UIntPtr length);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern ErrorCode fk_agents_record(NativeHandle agents, UIntPtr bytes);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern ErrorCode fk_agents_recording(
            NativeHandle agents,
            byte* buffer,
            UIntPtr capacity,
            out UIntPtr length);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern ErrorCode fk_agents_watch(NativeHandle agents, int patience);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern ErrorCode fk_agents_alarms(
            NativeHandle agents,
            Alarm* buffer,
            UIntPtr capacity,
            out UIntPtr length);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern ErrorCode fk_evolution_new(
            [MarshalAs(Utf8)] string path,
            [MarshalAs(Utf8)] string changes,
            [MarshalAs(Utf8)] string checkpoint,
            out NativeHandle result);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern ErrorCode fk_evolution_ask(NativeHandle evolution, out int trials);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern ErrorCode fk_evolution_trial(NativeHandle evolution, int trial, out Trial result);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern ErrorCode fk_evolution_agent(NativeHandle evolution, int trial, int agent, out int tree);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern ErrorCode fk_evolution_tree(
            NativeHandle evolution,
            int trial,
            int tree,
            out NativeHandle result);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern ErrorCode fk_evolution_population(
            NativeHandle evolution,
            int trial,
            int tree,
            byte* buffer,
            UIntPtr capacity,
            out UIntPtr length);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern ErrorCode fk_evolution_report(
            NativeHandle evolution,
            int trial,
            int agent,
            [MarshalAs(Utf8)] string measure,
            double amount);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern ErrorCode fk_evolution_tell(NativeHandle evolution, out Progress progress);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern ErrorCode fk_evolution_checkpoint(
            NativeHandle evolution,
            byte* buffer,
            UIntPtr capacity,
            out UIntPtr length);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern ErrorCode fk_evolution_harvest(
            NativeHandle evolution,
            [MarshalAs(Utf8)] string folder,
            out NativeHandle best);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern ErrorCode fk_load(byte* bytes, UIntPtr length, out NativeHandle result);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern ErrorCode fk_open([MarshalAs(Utf8)] string path, out NativeHandle result);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern ErrorCode fk_parse(
            [MarshalAs(Utf8)] string name,
            [MarshalAs(Utf8)] string text,
            out NativeHandle result);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern ErrorCode fk_free(IntPtr handle);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern ErrorCode fk_kind_of(NativeHandle handle, out int kind);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern ErrorCode fk_machine_npc(
            NativeHandle machine,
            int npc,
            double* buffer,
            UIntPtr capacity,
            out UIntPtr length);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern ErrorCode fk_machine_member(
            NativeHandle machine,
            [MarshalAs(Utf8)] string name,
            [MarshalAs(Utf8)] string member,
            out int number);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern ErrorCode fk_crowd_new(NativeHandle machine, out NativeHandle result);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern ErrorCode fk_crowd_add(
            NativeHandle crowd,
            double* attributes,
            UIntPtr count,
            ulong seed,
            out int agent);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern ErrorCode fk_crowd_respawn(
            NativeHandle crowd,
            int agent,
            double* attributes,
            UIntPtr count);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern ErrorCode fk_crowd_meet(
            NativeHandle crowd,
            int agent,
            double* attributes,
            UIntPtr count);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern ErrorCode fk_crowd_relates(
            NativeHandle crowd,
            int relation,
            int agent,
            int other,
            out uint holds);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern ErrorCode fk_crowd_set(NativeHandle crowd, int agent, int fact, double value);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern ErrorCode fk_crowd_set_all(NativeHandle crowd, int fact, double* values, int count);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern ErrorCode fk_crowd_send(NativeHandle crowd, int agent, int @event);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern ErrorCode fk_crowd_step(NativeHandle crowd, int agent, out RawCommands commands);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern ErrorCode fk_crowd_state(NativeHandle crowd, int agent, out int state);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern ErrorCode fk_crowd_is_in(NativeHandle crowd, int agent, int state, out uint is_in);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern ErrorCode fk_crowd_get(NativeHandle crowd, int agent, int variable, out int value);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern ErrorCode fk_crowd_snapshot(
            NativeHandle crowd,
            int agent,
            byte* buffer,
            UIntPtr capacity,
            out UIntPtr length);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern ErrorCode fk_crowd_restore(NativeHandle crowd, int agent, byte* bytes, UIntPtr length);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern ErrorCode fk_count(NativeHandle handle, int list, out int count);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern ErrorCode fk_find(
            NativeHandle handle,
            int list,
            [MarshalAs(Utf8)] string name,
            out int number);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern ErrorCode fk_name(
            NativeHandle handle,
            int list,
            int number,
            byte* buffer,
            UIntPtr capacity,
            out UIntPtr length);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern ErrorCode fk_solver_new(
            RawSystem* system,
            int states,
            int transitions,
            out NativeHandle result);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern ErrorCode fk_solver_goal(NativeHandle solver, Term* terms, UIntPtr count, out int goal);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern ErrorCode fk_solver_parse_goal(
            NativeHandle solver,
            [MarshalAs(Utf8)] string text,
            out int goal);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern ErrorCode fk_solver_clear(NativeHandle solver);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern ErrorCode fk_solver_cancel(NativeHandle solver);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern ErrorCode fk_decide(
            NativeHandle handle,
            int goal,
            ulong state,
            ulong* budget,
            out Decision decision);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern ErrorCode fk_plan(
            NativeHandle solver,
            int goal,
            ulong state,
            ulong* budget,
            out RawPath path);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern ErrorCode fk_state_count(NativeHandle handle, out ulong count);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern ErrorCode fk_state_find(
            NativeHandle handle,
            RawProperty* properties,
            UIntPtr count,
            out ulong state);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern ErrorCode fk_state_get(
            NativeHandle handle,
            ulong state,
            [MarshalAs(Utf8)] string name,
            out RawValue value);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern ErrorCode fk_states_satisfying(
            NativeHandle handle,
            int goal,
            ulong* buffer,
            UIntPtr capacity,
            out UIntPtr length);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern ErrorCode fk_state_successors(
            NativeHandle model,
            ulong state,
            Transition* buffer,
            UIntPtr capacity,
            out UIntPtr length);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern ErrorCode fk_states_reachable(
            NativeHandle model,
            ulong state,
            ulong* buffer,
            UIntPtr capacity,
            out UIntPtr length);
    }
}
