# pmudirect adds this part to PAPI's script. In its files, an entry with "calls" is the sum of so many
# calls, and has the least and the most of each event.


class Summed:
    def __init__(self, calls: int, total: int, least: int, most: int) -> None:
        self.calls, self.total, self.least, self.most = calls, total, least, most


class Sum_Counter:
    """The values of one event in one region."""

    def __init__(self) -> None:
        self.entries = []  # type: list[Summed]

    def add_event(self, value: object) -> None:
        if not isinstance(value, Summed):
            value = Summed(1, int(value), int(value), int(value))
        self.entries.append(value)

    def get_sum(self) -> int:
        return sum(entry.total for entry in self.entries)

    def get_min(self) -> int:
        return min(entry.least for entry in self.entries)

    def get_max(self) -> int:
        return max(entry.most for entry in self.entries)

    def get_median(self) -> float:
        """Summed calls count as having their mean."""
        calls = sum(entry.calls for entry in self.entries)
        middle, seen = [], 0
        for entry in sorted(self.entries, key=lambda entry: entry.total / entry.calls):
            mean = entry.total / entry.calls if entry.calls > 1 else entry.total
            middle += [mean for n in ((calls - 1) // 2, calls // 2) if seen <= n < seen + entry.calls]
            seen += entry.calls
        return middle[0] if calls % 2 == 1 else sum(middle) / 2


class Sum_Counters(Sum_Counters):
    def add_region(self, rank_id: str, thread_id: str, events: dict) -> None:
        events = OrderedDict(events)
        calls = int(events.pop("calls", 0))
        for key, value in events.items():
            if calls > 0 and isinstance(value, dict):
                events[key] = Summed(calls, *(int(value[name]) for name in ("region_value", "min", "max")))
        events["region_count"] = max(calls, 1)
        super().add_region(rank_id, thread_id, events)


