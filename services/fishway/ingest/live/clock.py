"""A live stream's timestamps as times of day."""

import math

from fishway.video.decoding import CLOCK_RESET_S

LEAST_STEP_S = 0.03  # for a frame without a usable timestamp
JUMP_S = 5.0  # timestamps that gain this on the arrivals, from one frame to the next, were set
WINDOW_S = 30.0
SLEW = 0.001  # twenty times a cheap crystal's error, and too little to change a count
MOST_LATENESS_S = 5.0


class StreamClock:
    """The timestamps give the spacing. The least late arrivals say, slowly, where that lies in the day."""

    def __init__(self) -> None:
        self._offset_s: float | None = None
        self._latest_s = self._arrived_s = self._window_end_s = -math.inf
        self._least_late_s, self._error_s = math.inf, 0.0

    def place(self, stamp_s: float | None, arrived_s: float) -> float:
        """Frames may come out of order, but by less than CLOCK_RESET_S."""
        if self._latest_s == -math.inf:
            self._latest_s, self._arrived_s = arrived_s - LEAST_STEP_S, arrived_s
            self._window_end_s = arrived_s + WINDOW_S
        waited_s, time_s = min(max(arrived_s - self._arrived_s, 0), WINDOW_S), self._latest_s + LEAST_STEP_S
        if stamp_s is not None:
            if self._offset_s is None:
                self._offset_s = time_s - stamp_s
            elif not -CLOCK_RESET_S < stamp_s + self._offset_s - self._latest_s < waited_s + JUMP_S:
                self._offset_s = self._latest_s + max(waited_s, LEAST_STEP_S) - stamp_s
            self._offset_s += self._correction(arrived_s - stamp_s - self._offset_s, arrived_s, waited_s)
            time_s = stamp_s + self._offset_s
        self._latest_s, self._arrived_s = max(self._latest_s, time_s), arrived_s
        return time_s

    def put_forward(self, seconds: float) -> None:
        self._latest_s += seconds
        if self._offset_s is not None:
            self._offset_s += seconds

    def _correction(self, late_s: float, arrived_s: float, waited_s: float) -> float:
        self._least_late_s = min(self._least_late_s, late_s)
        if not 0 < self._window_end_s - arrived_s <= WINDOW_S:
            self._error_s, self._least_late_s, self._window_end_s = self._least_late_s, math.inf, arrived_s + WINDOW_S
        # This computer's clock was set, or the camera's runs slow. The skipped time is on record as unobserved.
        is_far_off = self._error_s > MOST_LATENESS_S
        step_s = self._error_s if is_far_off else math.copysign(min(abs(self._error_s), SLEW * waited_s), self._error_s)
        self._error_s -= step_s
        return step_s
