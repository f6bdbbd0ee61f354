//! A stand-in for a stealth game: what each guard senses in a frame, and how its actions end.

use foreknow_runtime::splitmix::mix;
use foreknow_runtime::tree::Status;

pub(super) type Vec3 = [f32; 3];

/// The facts of one guard.
#[derive(Clone, Copy, Default)]
pub(super) struct Senses {
    pub(super) dt: f32,
    pub(super) health: i32,
    pub(super) distance: f32,
    pub(super) sees_player: bool,
    pub(super) sees_body: bool,
    pub(super) heard_noise: bool,
    pub(super) was_hit: bool,
    pub(super) is_stunned: bool,
    pub(super) grenade_near: bool,
    pub(super) alarm_on: bool,
    pub(super) has_radio: bool,
    pub(super) ally_in_line: bool,
    pub(super) player_id: i64,
    pub(super) player_pos: Vec3,
    pub(super) grenade_pos: Vec3,
    pub(super) noise_pos: Vec3,
    pub(super) alarm_pos: Vec3,
}

fn place(random: u64) -> Vec3 {
    [0, 16, 32].map(|shift| f32::from((random >> shift) as u16) / 327.0)
}

impl Senses {
    pub(super) fn new(agent: usize) -> Self {
        let alarm_pos = place(mix(agent as u64 / 10));
        Self {
            health: 100,
            distance: 20.0,
            has_radio: agent.is_multiple_of(3),
            player_id: 77,
            alarm_pos,
            ..Self::default()
        }
    }

    /// One frame at about 30 a second. A guard sees the player about once a minute, for some seconds.
    pub(super) fn advance(&mut self, agent: usize, frame: u32) {
        let mut random = mix((agent as u64) << 32 | u64::from(frame));
        let mut once_in = |frames: u64| {
            random = mix(random + 1);
            random.is_multiple_of(frames)
        };
        self.sees_player ^= once_in(if self.sees_player { 120 } else { 1800 });
        self.is_stunned ^= once_in(if self.is_stunned { 30 } else { 5000 });
        self.grenade_near ^= once_in(if self.grenade_near { 45 } else { 5000 });
        self.alarm_on ^= once_in(if self.alarm_on { 300 } else { 9000 });
        self.ally_in_line ^= once_in(if self.ally_in_line { 20 } else { 100 });
        self.sees_body = once_in(9000);
        self.heard_noise = once_in(1500);
        self.was_hit = self.sees_player && once_in(100);
        self.health = (self.health - 20 * i32::from(self.was_hit)).max(0);
        if once_in(1500) {
            self.health = 100;
        }
        if self.heard_noise {
            self.noise_pos = place(random);
        }
        if self.grenade_near {
            self.grenade_pos = place(mix(agent as u64));
        }
        self.distance = (self.distance + (random >> 40) as f32 / 16_777_216.0 - 0.5).clamp(0.5, 40.0);
        self.dt = 0.032 + (mix(frame.into()) % 1000) as f32 * 2.7e-6;
        self.player_pos = [frame as f32 * 0.11, 1.8, 200.0 - frame as f32 * 0.07];
    }
}

macro_rules! actions {
    ($($name:ident),*) => {
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub(super) enum Action { $($name),* }

        impl Action {
            pub(super) fn named(id: &str) -> Option<Self> {
                match id {
                    $(stringify!($name) => Some(Self::$name),)*
                    _ => None,
                }
            }
        }
    };
}

actions!(
    Ragdoll,
    HoldPosition,
    Flee,
    Bark,
    Crouch,
    NextWaypoint,
    ReleaseToken,
    FindCover,
    FindFlank,
    PickSearchPoint,
    AcquireToken,
    DiveAway,
    LookAround,
    UseMedkit,
    Reload,
    PlayAnim,
    MoveTo,
    TurnTo,
    PullAlarm,
    Aim,
    Melee,
    Radio,
    Shoot,
    Strafe
);

/// All that the game has been asked to do, which must be the same for each contender.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Game {
    pub(super) frame: u32,
    pub(super) calls: u64,
    pub(super) halts: u64,
    checksum: u64,
}

impl Game {
    #[inline(always)]
    fn random(&self, agent: usize, action: Action) -> u64 {
        mix((agent as u64) << 40 | u64::from(self.frame) << 8 | action as u64)
    }

    /// A long action takes about a second, and one in nine fails.
    #[inline(always)]
    pub(super) fn call(&mut self, agent: usize, action: Action, resumed: bool) -> Status {
        use Action::*;
        self.calls += 1;
        self.checksum += (agent as u64 + 1) * (2 * action as u64 + u64::from(resumed) + 1);
        match (action, self.random(agent, action) as u8) {
            (Ragdoll | HoldPosition | Flee, _) => Status::Running,
            (Bark | Crouch | NextWaypoint | ReleaseToken, _) => Status::Success,
            (FindCover | FindFlank | PickSearchPoint | AcquireToken, chance) => Status::of(chance < 200),
            (DiveAway | LookAround | UseMedkit | Reload, 8) => Status::Success,
            (_, 0..8) => Status::Success,
            (_, 8) => Status::Failure,
            _ => Status::Running,
        }
    }

    #[inline]
    pub(super) fn halt(&mut self, agent: usize, action: Action) {
        self.halts += 1;
        self.checksum += (agent as u64 + 1) * 64 * action as u64;
    }

    /// Where a guard that starts to move is to go.
    #[inline]
    pub(super) fn head_for(&mut self, goal: Option<Vec3>) {
        self.checksum += goal.map_or(1, |[x, ..]| x.to_bits().into());
    }

    /// The spot that a search has found.
    #[inline]
    pub(super) fn spot(&self, agent: usize, action: Action) -> Vec3 {
        place(self.random(agent, action))
    }
}
