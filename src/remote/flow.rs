//! How fast to send: enough to fill the link, and so little more that an urgent message never waits long.
//!
//! Pipes, ssh and routers will all queue megabytes, which nothing can overtake. So each packet is acknowledged, and the
//! bytes under way are held to what the link carries in its shortest round trip and [`Flow::QUEUE`] more.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

struct Packet {
    sent: Instant,
    bytes: usize,
    /// All that was under way once it had been sent.
    under_way: usize,
}

pub struct Flow {
    unacknowledged: VecDeque<Packet>,
    acknowledged: u64,
    under_way: usize,
    /// The most bytes to have under way.
    window: usize,
    /// Packets are spaced out, since a burst would queue even if it fitted the window.
    next_due: Instant,
    /// The shortest round trip in this period and in the one before, so that a longer route is noticed in time.
    shortest: [Option<Duration>; 2],
    period_began: Instant,
    round_trip: Option<Duration>,
}

impl Flow {
    const QUEUE: Duration = Duration::from_millis(15);
    const PERIOD: Duration = Duration::from_secs(15);
    const WINDOWS: std::ops::RangeInclusive<usize> = (16 << 10)..=(32 << 20);

    pub fn new(now: Instant) -> Self {
        let (unacknowledged, acknowledged, under_way, shortest, round_trip) = Default::default();
        let (window, next_due, period_began) = (64 << 10, now, now);
        Self { unacknowledged, acknowledged, under_way, window, next_due, shortest, period_began, round_trip }
    }

    /// The round trip that the window is meant for.
    fn target(&self) -> Duration {
        self.shortest.into_iter().flatten().min().unwrap_or_default() + Self::QUEUE
    }

    /// A running average.
    pub fn round_trip(&self) -> Option<Duration> {
        self.round_trip
    }

    /// About how long these bytes take to go out.
    pub fn time_for(&self, bytes: usize) -> Duration {
        self.target().mul_f64(bytes as f64 / self.window as f64)
    }

    /// How long until another packet may go. `None` if that takes an acknowledgement.
    pub fn wait(&self, now: Instant) -> Option<Duration> {
        // A thread cannot sleep for much less than this.
        let slack = Duration::from_millis(2);
        (self.under_way < self.window).then(|| self.next_due.saturating_duration_since(now + slack))
    }

    /// Whether an urgent packet may go now, out of turn.
    pub fn has_spare_room(&self) -> bool {
        self.under_way < self.window + Self::WINDOWS.start()
    }

    pub fn note_sent(&mut self, bytes: usize, now: Instant) {
        self.under_way += bytes;
        self.unacknowledged.push_back(Packet { sent: now, bytes, under_way: self.under_way });
        // A little faster than the window allows, or the window could never be found too small.
        self.next_due = self.next_due.max(now) + self.time_for(bytes).mul_f64(0.75);
    }

    /// The other end has had `count` packets in all. False if it cannot have.
    pub fn note_acknowledged(&mut self, count: u64, now: Instant) -> bool {
        let new = count.checked_sub(self.acknowledged).filter(|&new| new <= self.unacknowledged.len() as u64);
        let Some(new) = new else { return false };
        let (mut bytes, mut newest) = (0, None);
        for packet in self.unacknowledged.drain(..new as usize) {
            bytes += packet.bytes;
            newest = Some(packet);
        }
        (self.acknowledged, self.under_way) = (count, self.under_way - bytes);
        let Some(packet) = newest else { return true };

        let took = (now - packet.sent).max(Duration::from_micros(50));
        if now - self.period_began > Self::PERIOD {
            (self.shortest, self.period_began) = ([None, self.shortest[0]], now);
        }
        self.shortest[0] = Some(self.shortest[0].map_or(took, |shortest| shortest.min(took)));
        self.round_trip = Some(self.round_trip.map_or(took, |mean| (mean * 7 + took) / 8));

        let suitable = (packet.under_way as f64 * self.target().div_duration_f64(took)) as usize;
        // One late packet says little, so the window shrinks only by what was late.
        let least = if took > self.target() { self.window.saturating_sub(bytes) } else { self.window };
        self.window = suitable.max(least).clamp(*Self::WINDOWS.start(), *Self::WINDOWS.end());
        true
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Sends without pause for ten simulated seconds. Gives the share of the link that was used in the last five, and
    /// the longest that a packet queued in them.
    fn simulate(bytes_a_second: f64, round_trip: Duration) -> (f64, Duration) {
        const BYTES: usize = 8192;
        let began = Instant::now();
        let (mut flow, mut free_at, mut answers) = (Flow::new(began), began, VecDeque::new());
        let (mut count, mut carried, mut longest) = (0, 0, Duration::ZERO);
        for tick in 0..20_000 {
            let now = began + Duration::from_micros(500 * tick);
            while answers.pop_front_if(|at| *at <= now).is_some() {
                count += 1;
                assert!(flow.note_acknowledged(count, now));
            }
            while flow.wait(now) == Some(Duration::ZERO) {
                flow.note_sent(BYTES, now);
                if tick >= 10_000 {
                    (carried, longest) = (carried + BYTES, longest.max(free_at.saturating_duration_since(now)));
                }
                free_at = free_at.max(now) + Duration::from_secs_f64(BYTES as f64 / bytes_a_second);
                answers.push_back(free_at + round_trip);
            }
        }
        (carried as f64 / (5.0 * bytes_a_second), longest)
    }

    #[test]
    fn any_link_is_filled_and_its_queue_stays_short() {
        for (rate, milliseconds) in [(1.25e6, 100), (1.25e6, 1), (2.5e5, 300), (1.25e7, 30), (1.25e8, 1), (5e7, 100)] {
            let (used, longest) = simulate(rate, Duration::from_millis(milliseconds));
            let allowed = Flow::QUEUE * 3 / 2 + Duration::from_secs_f64(2.0 * 8192.0 / rate);
            assert!(used > 0.9 && longest < allowed, "{rate} {milliseconds}: {used} {longest:?}");
        }
    }

    #[test]
    fn an_acknowledgement_of_what_was_never_sent_is_refused() {
        let (now, mut flow) = (Instant::now(), Flow::new(Instant::now()));
        flow.note_sent(10, now);
        assert_eq!([2, 1, 0].map(|count| flow.note_acknowledged(count, now)), [false, true, false]);
    }
}
