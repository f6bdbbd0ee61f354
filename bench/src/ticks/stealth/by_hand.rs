//! The guard of `stealth-guard.xml` as a programmer would write it without a tree. It makes the same calls.

use foreknow_runtime::splitmix;
use foreknow_runtime::tree::Status::{self, Failure, Running, Success};

use super::game::Action::{self, *};
use super::game::{Game, Senses, Vec3};

#[derive(Clone, Copy, Default, PartialEq)]
enum Alert {
    #[default]
    Calm,
    Curious,
    Search,
    Combat,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Job {
    #[default]
    None,
    Dead,
    Stunned,
    Evade,
    Retreat,
    CallHelp,
    Melee,
    Reload,
    Volley,
    Reposition,
    Pursue,
    Hold,
    Search,
    Investigate,
    Routine,
}

/// A job that is under way.
#[derive(Clone, Copy, Default)]
struct Task {
    job: Job,
    action: Option<Action>,
    step: u8,
    /// Rounds, or attempts to take cover.
    count: u8,
    /// Of a random choice: the option in hand, and a bit for each that has failed.
    option: Option<u8>,
    failed: u8,
    deadline: u32,
    wakes_at: u32,
}

#[derive(Clone, Default)]
pub(super) struct Guard {
    task: Task,
    alert: Alert,
    suspicion: f64,
    unseen_time: f64,
    ammo: u8,
    medkits: u8,
    called_help: bool,
    has_token: bool,
    target: i64,
    last_known: Option<Vec3>,
    /// Where the search for cover, a flank or a place to look has led.
    spot: Option<Vec3>,
    waypoint: Option<Vec3>,
    patrol_step: u8,
    radio_ready_at: u32,
    melee_ready_at: u32,
    rng: u64,
}

/// One tick of one guard.
struct Turn<'a> {
    guard: &'a mut Guard,
    senses: &'a Senses,
    game: &'a mut Game,
    agent: usize,
    now: u32,
    /// The task of the last tick, unless it has been taken up again.
    old: Task,
    task: Task,
}

/// Returns from the caller unless the status is a success.
macro_rules! require {
    ($status:expr) => {
        match $status {
            Success => {}
            other => return other,
        }
    };
}

impl Guard {
    pub(super) fn new(agent: usize) -> Self {
        Self { ammo: 30, medkits: 1, rng: splitmix::mix(splitmix::mix(0) ^ agent as u64), ..Self::default() }
    }

    #[inline(always)]
    fn sense(&mut self, senses: &Senses) {
        let dt = f64::from(senses.dt);
        if senses.sees_player {
            self.suspicion += dt * if senses.distance < 5.0 { 2.0 } else { 0.5 };
            self.unseen_time = 0.0;
            self.last_known = Some(senses.player_pos);
            self.target = senses.player_id;
        } else {
            self.suspicion -= dt * 0.1;
            self.unseen_time += dt;
        }
        self.suspicion = self.suspicion.clamp(0.0, 1.0);
        if senses.sees_player && self.suspicion >= 1.0 || senses.was_hit {
            self.alert = Alert::Combat;
            self.unseen_time = 0.0;
        } else if self.alert == Alert::Combat && self.unseen_time > 8.0
            || matches!(self.alert, Alert::Calm | Alert::Curious) && (senses.sees_body || senses.alarm_on)
        {
            self.alert = Alert::Search;
        } else if self.alert == Alert::Calm && (senses.heard_noise || self.suspicion > 0.3) {
            self.alert = Alert::Curious;
        }
    }

    #[inline]
    pub(super) fn tick(&mut self, agent: usize, senses: &Senses, game: &mut Game) {
        self.sense(senses);
        let old = std::mem::take(&mut self.task);
        let mut turn = Turn { now: game.frame, guard: self, senses, game, agent, old, task: Task::default() };
        turn.choose();
        turn.interrupt_old_task();
    }
}

impl Turn<'_> {
    #[inline(always)]
    fn choose(&mut self) {
        let senses = self.senses;
        if senses.health <= 0 && self.does(Job::Dead, |turn| turn.act(Ragdoll))
            || senses.is_stunned && self.does(Job::Stunned, |turn| turn.act(PlayAnim))
            || senses.grenade_near && self.does(Job::Evade, Self::evade)
        {
            return;
        }
        match self.guard.alert {
            Alert::Combat => self.fight(),
            Alert::Search => self.does(Job::Search, Self::search),
            Alert::Curious => self.does(Job::Investigate, Self::investigate),
            Alert::Calm => self.does(Job::Routine, Self::routine),
        };
    }

    fn fight(&mut self) -> bool {
        let Senses { health, has_radio, sees_player, distance, ally_in_line, .. } = *self.senses;
        health < 25 && self.does(Job::Retreat, Self::retreat)
            || !self.guard.called_help && has_radio && self.does(Job::CallHelp, Self::call_help)
            || sees_player && distance < 2.0 && self.does(Job::Melee, Self::melee)
            || self.guard.ammo == 0 && self.does(Job::Reload, Self::reload_in_cover)
            || sees_player && distance <= 25.0 && !ally_in_line && self.does(Job::Volley, Self::volley)
            || sees_player && self.does(Job::Reposition, Self::reposition)
            || self.does(Job::Pursue, Self::pursue)
            || self.does(Job::Hold, |turn| turn.act(HoldPosition))
    }

    /// Starts a job or goes on with it. Says whether that did not fail.
    #[inline(always)]
    fn does(&mut self, job: Job, work: impl FnOnce(&mut Self) -> Status) -> bool {
        self.task = if self.old.job == job { std::mem::take(&mut self.old) } else { Task { job, ..Task::default() } };
        let status = work(self);
        if status == Running {
            self.guard.task = self.task;
        }
        status != Failure
    }

    #[inline(always)]
    fn interrupt_old_task(&mut self) {
        if let Some(action) = self.old.action {
            self.game.halt(self.agent, action);
        }
        match self.old.job {
            Job::Volley => self.guard.has_token = false,
            Job::CallHelp => self.guard.radio_ready_at = self.now + 151,
            _ => {}
        }
    }

    #[inline(always)]
    fn act(&mut self, action: Action) -> Status {
        let status = self.game.call(self.agent, action, self.task.action.is_some());
        self.task.action = (status == Running).then_some(action);
        status
    }

    #[inline(always)]
    fn move_to(&mut self, goal: Option<Vec3>) -> Status {
        if self.task.action.is_none() {
            self.game.head_for(goal);
        }
        self.act(MoveTo)
    }

    fn find_spot(&mut self, action: Action) -> Status {
        require!(self.act(action));
        self.guard.spot = Some(self.game.spot(self.agent, action));
        Success
    }

    /// Does `work` if the task is at this step, and moves on once that succeeds.
    #[inline(always)]
    fn step(&mut self, step: u8, work: impl FnOnce(&mut Self) -> Status) -> Status {
        if self.task.step == step {
            require!(work(self));
            self.task.step += 1;
        }
        Success
    }

    fn start_clock(&mut self, frames: u32) -> Status {
        self.task.deadline = self.now + frames;
        Success
    }

    #[inline(always)]
    fn in_time(&mut self, work: impl FnOnce(&mut Self) -> Status) -> Status {
        if self.now < self.task.deadline {
            return work(self);
        }
        if let Some(action) = self.task.action.take() {
            self.game.halt(self.agent, action);
        }
        Failure
    }

    fn sleep(&mut self, frames: u32) -> Status {
        if self.task.wakes_at == 0 {
            self.task.wakes_at = self.now + frames;
        }
        if self.now < self.task.wakes_at { Running } else { Success }
    }

    /// Tries three options in a random order until one does not fail.
    #[inline(always)]
    fn one_of(&mut self, weights: [u64; 3], option: impl Fn(&mut Self, u8) -> Status) -> Status {
        while self.task.failed != 0b111 {
            let chosen = self.task.option.unwrap_or_else(|| {
                let [first, second, third] =
                    [0, 1, 2].map(|at| weights[at] * u64::from(self.task.failed >> at & 1 == 0));
                let random = u128::from(splitmix::next(&mut self.guard.rng));
                let drawn = ((random * u128::from(first + second + third)) >> 64) as u64;
                u8::from(drawn >= first) + u8::from(drawn >= first + second)
            });
            self.task.option = Some(chosen);
            match option(self, chosen) {
                Failure => self.task.failed |= 1 << chosen,
                status => return status,
            }
            self.task.option = None;
        }
        Failure
    }

    fn evade(&mut self) -> Status {
        self.step(0, |turn| turn.act(Bark));
        self.act(DiveAway)
    }

    /// Two attempts, of which at most one starts in a tick.
    fn take_cover(&mut self) -> Status {
        loop {
            let is_fresh = self.task.action.is_none();
            if !is_fresh || self.find_spot(FindCover) == Success && self.start_clock(120) == Success {
                match self.in_time(|turn| turn.move_to(turn.guard.spot)) {
                    Success => return self.act(Crouch),
                    Running => return Running,
                    _ => {}
                }
            }
            self.task.count += 1;
            if self.task.count == 2 {
                return Failure;
            } else if is_fresh {
                return Running;
            }
        }
    }

    fn retreat(&mut self) -> Status {
        if self.task.step < 2 && self.guard.medkits > 0 {
            match self.step(0, Self::take_cover) {
                Success => {
                    require!(self.act(UseMedkit));
                    self.guard.medkits -= 1;
                    return Success;
                }
                Running => return Running,
                _ => {}
            }
        }
        self.task.step = 2;
        self.act(Flee)
    }

    fn call_help(&mut self) -> Status {
        if self.now < self.guard.radio_ready_at {
            return Failure;
        }
        self.step(0, |turn| turn.start_clock(90));
        let status = self.in_time(|turn| turn.act(Radio));
        self.guard.called_help = status == Success;
        if status != Running {
            self.guard.radio_ready_at = self.now + 151;
        }
        status
    }

    fn melee(&mut self) -> Status {
        if self.now < self.guard.melee_ready_at {
            return Failure;
        }
        require!(self.act(Melee));
        self.guard.melee_ready_at = self.now + 46;
        Success
    }

    fn reload(&mut self) -> Status {
        require!(self.act(Reload));
        self.guard.ammo = 30;
        Success
    }

    fn reload_in_cover(&mut self) -> Status {
        self.step(0, |turn| turn.act(Bark));
        require!(self.step(1, |turn| if turn.take_cover() == Running { Running } else { Success }));
        self.reload()
    }

    /// So many rounds, of which at most one starts in a tick.
    #[inline(always)]
    fn repeat(&mut self, rounds: u8, round: impl Fn(&mut Self) -> Status) -> Status {
        loop {
            let is_fresh = self.task.action.is_none();
            require!(round(self));
            self.task.count += 1;
            if self.task.count == rounds {
                return Success;
            } else if is_fresh {
                return Running;
            }
        }
    }

    fn volley(&mut self) -> Status {
        require!(self.step(0, |turn| turn.act(AcquireToken)));
        let status = match self.step(1, |turn| turn.act(Aim)) {
            Success => self.repeat(3, Self::shoot),
            other => other,
        };
        self.guard.has_token = status == Running;
        require!(status);
        self.act(ReleaseToken)
    }

    fn shoot(&mut self) -> Status {
        if self.guard.ammo == 0 {
            self.task.action = None;
            return Failure;
        }
        require!(self.act(Shoot));
        self.guard.ammo -= 1;
        Success
    }

    fn reposition(&mut self) -> Status {
        self.one_of([3, 2, 1], |turn, option| match option {
            0 => {
                require!(turn.step(0, Self::take_cover));
                turn.sleep(45)
            }
            1 => {
                if turn.task.action.is_none() {
                    require!(turn.find_spot(FindFlank));
                }
                turn.move_to(turn.guard.spot)
            }
            _ => turn.act(Strafe),
        })
    }

    fn pursue(&mut self) -> Status {
        require!(self.step(0, |turn| turn.move_to(turn.guard.last_known)));
        self.act(LookAround)
    }

    fn raise_alarm(&mut self) -> Status {
        require!(self.step(1, |turn| if turn.senses.alarm_on { Failure } else { turn.start_clock(300) }));
        require!(self.step(2, |turn| turn.in_time(|turn| turn.move_to(Some(turn.senses.alarm_pos)))));
        self.act(PullAlarm)
    }

    fn sweep(&mut self) -> Status {
        if self.task.action.is_none() {
            require!(self.find_spot(PickSearchPoint));
        }
        if self.task.action != Some(LookAround) {
            require!(self.move_to(self.guard.spot));
        }
        self.act(LookAround)
    }

    fn search(&mut self) -> Status {
        self.step(0, |turn| turn.act(Bark));
        if self.task.step < 4 {
            if self.raise_alarm() == Running {
                return Running;
            }
            self.task.step = 4;
            self.start_clock(900);
        }
        if self.in_time(|turn| turn.repeat(4, Self::sweep)) == Running {
            return Running;
        }
        self.guard.alert = Alert::Calm;
        self.guard.called_help = false;
        self.guard.suspicion = 0.0;
        self.act(Bark)
    }

    fn go_and_look(&mut self) -> Status {
        require!(self.step(2, |turn| turn.act(TurnTo)));
        require!(self.step(3, |turn| turn.sleep(30)));
        require!(self.step(4, |turn| turn.move_to(Some(turn.senses.noise_pos))));
        self.act(LookAround)
    }

    fn investigate(&mut self) -> Status {
        self.step(0, |turn| turn.act(Bark));
        self.step(1, |turn| turn.start_clock(450));
        if self.in_time(Self::go_and_look) == Running {
            return Running;
        }
        self.guard.alert = Alert::Calm;
        self.act(Bark)
    }

    #[inline(always)]
    fn routine(&mut self) -> Status {
        if self.task.step == 0 && self.guard.ammo < 10 {
            return self.reload();
        }
        self.task.step = 1;
        if self.guard.patrol_step == 0 {
            self.act(NextWaypoint);
            self.guard.waypoint = Some(self.game.spot(self.agent, NextWaypoint));
            self.guard.patrol_step = 1;
            return Running;
        }
        if self.guard.patrol_step == 1 {
            let is_fresh = self.task.action.is_none();
            require!(self.move_to(self.guard.waypoint));
            self.guard.patrol_step = 2;
            if is_fresh {
                return Running;
            }
        }
        require!(self.one_of([1, 1, 1], |turn, option| if option < 2 { turn.act(PlayAnim) } else { turn.sleep(60) }));
        self.guard.patrol_step = 0;
        Success
    }
}
