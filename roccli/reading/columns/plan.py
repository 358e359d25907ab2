"""From a request to the columns that will be read from each input, all but the labels' and the scores'."""

from collections import Counter
from collections.abc import Sequence

from roccli.errors import Place, RoccliError, quoted
from roccli.listener import Listener
from roccli.reading.block import LABEL, NUMBER, Block
from roccli.reading.columns.chosen import ChosenColumns
from roccli.reading.columns.inference import Input, infer_label, positions_named
from roccli.reading.dataset import Dataset, Unmatched
from roccli.reading.request import ColumnSpec, Request
from roccli.reading.rows import conditions
from roccli.reading.rows.conditions import Condition, Tally, conditions_in
from roccli.reading.rows.derived import Derived, derived_from
from roccli.reading.rows.groups import GroupColumn


class Plan:
    """The scored table, and any others that hold the same rows: the truth, and a baseline's."""

    def __init__(
        self,
        table: Input,
        request: Request,
        listener: Listener,
        truth: Input | None = None,
        baseline: Input | None = None,
        ids: Sequence[str] = (),
        common_ids: bool = False,
    ) -> None:
        self.request, self.listener, self.main = request, listener, ChosenColumns(table)
        self.truth, self.baseline = (None if other is None else ChosenColumns(other) for other in (truth, baseline))
        self.inputs = [chosen for chosen in (self.main, self.truth, self.baseline) if chosen]
        self.common_ids, self.unmatched = common_ids, Unmatched() if common_ids else None
        self.tally: Tally = Counter()
        for index, name in enumerate(ids):
            for chosen in self.inputs:
                chosen.add_key(f"id {index}", Derived(name))
        weight = request.count if request.weight is None else request.weight
        for role, spec, kind in (("weight", weight, NUMBER), ("time", request.time, NUMBER)):
            if spec is not None:
                self.holder_of(spec).add(role, spec, kind)
        if request.predicted is not None:
            self.main.add("predicted", request.predicted, LABEL)
        if request.cluster is not None:
            self.holder_of(request.cluster).add_key("cluster", Derived(request.cluster))
        self.groups = self._add_groups() if request.by else []
        self.conditions = self._add_conditions() if request.where or request.fit_on else []

    def has(self, spec: ColumnSpec) -> bool:
        return any(chosen.has(spec) for chosen in self.inputs)

    def holder_of(self, spec: ColumnSpec) -> ChosenColumns:
        return next((chosen for chosen in self.inputs if chosen.has(spec)), self.main)

    def label_column(self, role: str = "label") -> Place:
        holder = self.truth or self.main
        return Place(holder.table.file, column=holder.name_of(role))

    def add_label(self, holder: ChosenColumns | None = None, likely_scores: Sequence[int] = ()) -> None:
        """The one label, which is inferred where the request names none."""
        holder, (spec, *others) = holder or self.truth or self.main, self.request.label or [None]
        if others:
            raise RoccliError("this command takes one --label", "Run it once for each.")
        if self.request.cases is not None:
            spec = 0
        elif spec is None:
            taken = holder.taken().union(likely_scores if holder is self.main else ())
            spec = infer_label(holder.table, taken, self.request.rule, self.request.many_classes)
            self.listener.note(f"the labels are in column {quoted(holder.table.names[spec])}", holder.table.file)
        holder.add("label", spec, LABEL)

    def frame(self) -> Block:
        """Every chosen column, with the rows of the other inputs matched to the scored table's."""
        from roccli.reading.rows import join
        from roccli.reading.rows.frames import read_frame

        sides = []
        for chosen in self.inputs:
            frame = read_frame(chosen.table, chosen.columns, self.listener, chosen.preparation.apply, self.tally)
            if len(self.inputs) > 1 and len(chosen.table.names) == len(getattr(chosen.table, "sources", ())) == 1:
                join.require_no_blank_line(frame)
            tested = [*chosen.preparation.judged, *(chosen.preparation.fitted or ())]
            sides.append(join.Side(chosen.table.file, frame, frozenset(c.subject.column for c in tested)))
        self.conclude_conditions()
        if len(sides) > 1:
            frame, self.unmatched = join.joined(sides, self.common_ids)
        if self.unmatched and self.unmatched.ids:
            self.listener.warn("left out {ids} that not every file holds", self.main.table.file, ids=self.unmatched.ids)
        return frame

    def described(self, dataset: Dataset) -> Dataset:
        """With what only the plan knows of it."""
        names: dict[str, list[str]] = {}
        for chosen in self.inputs:
            for role in (role for role in chosen.columns if role.startswith(("group", "cluster", "weight", "time"))):
                names.setdefault(role.split()[0], []).append(chosen.name_of(role))
        return dataset._replace(names=names, unmatched=self.unmatched)

    def conclude_conditions(self) -> None:
        conditions.conclude(self.conditions, self.tally, self.main.table.file, self.listener)

    def _add_groups(self) -> list[GroupColumn]:
        keys = {derived_from(spec, self.has): spec for spec in self.request.by}
        names = []
        for index, key in enumerate(keys):
            holder = self.holder_of(key.column)
            holder.add_key(f"group {index}", key)
            names.append(holder.name_of(f"group {index}"))
        # Two ways to group one column are told apart as they were typed.
        names = [name if names.count(name) == 1 else str(spec) for name, spec in zip(names, keys.values(), strict=True)]
        fields = [f"group:{name}" for name in names] if len(names) > 1 else ["group"]
        return [
            GroupColumn(f"group {k}", field, key.bins) for k, (field, key) in enumerate(zip(fields, keys, strict=True))
        ]

    def _add_conditions(self) -> list[Condition]:
        """Each applies to every input that has its column. --fit-on replaces --where on the columns that it names."""
        judged = self._parsed("--where", self.request.where)
        own = self._parsed("--fit-on", [text for text in self.request.fit_on if text != "all"])
        replaced = {condition.subject.column for condition in own}
        fitted = own + [condition for condition in judged if condition.subject.column not in replaced]
        for chosen in self.inputs:
            here = [[c for c in listed if chosen.has(c.subject.column)] for listed in (judged, fitted)]
            chosen.preparation = chosen.preparation._replace(
                judged=here[0], fitted=here[1] if self.request.fit_on else None
            )
            for condition in here[0] + here[1]:
                chosen.add(condition.role, condition.subject.column, condition.kind)
        return judged + own

    def _parsed(self, option: str, texts: Sequence[str]) -> list[Condition]:
        def spelled(name: ColumnSpec) -> tuple[Input, int]:
            table = self.holder_of(name).table
            return table, positions_named(str(name), table.names)[0]

        def head(name: str) -> set[str]:
            table, position = spelled(name)
            return set(map(str.strip, table.head(position)))

        names = list(dict.fromkeys(name for chosen in self.inputs for name in chosen.table.names))
        file, found = self.main.table.file, []
        for condition in (each for text in texts for each in conditions_in(text, option, file, names, self.has, head)):
            table, position = spelled(condition.subject.column)
            found.append(condition._replace(subject=condition.subject._replace(column=table.names[position])))
        return found
