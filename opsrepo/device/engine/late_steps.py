"""Steps that most launches never need. They join their plans only once they are."""

from opsrepo.device.plan import Plan, Step

_MOST_WAITING = 4096


class LateSteps:
    def __init__(self) -> None:
        self._waiting: list[tuple[Plan, Step]] | None = []

    def offer(self, plan: Plan, step: Step) -> Step | None:
        """What an observer should return for this plan now."""
        # The list would keep plans alive that are otherwise used once.
        if self._waiting is not None and len(self._waiting) >= _MOST_WAITING:
            self.start()
        # Those of threads are large too.
        if self._waiting is None or plan.threads:
            return step
        self._waiting.append((plan, step))
        return None

    def start(self) -> None:
        for plan, step in self._waiting or ():
            plan.add(step)
        self._waiting = None
