"""The store, with the look-ups that the steps share."""

from crs.domain import Finding, Input, InputState, Pov, Reproducer
from crs.store.records import Store


class RunStore(Store):
    """A store that converts between stored records and reproducers, which hold their bytes."""

    def finding(self, key: str) -> Finding | None:
        """None if it has been merged into another."""
        with self.read() as records:
            return records.findings.get(key)

    def inputs_of(self, finding: Finding, state: InputState) -> list[Input]:
        """All but its PoV, those that can score first."""
        with self.read() as records:
            inputs = records.inputs.where(finding=finding.id, state=state)
        return sorted((i for i in inputs if i.pov != finding.pov), key=lambda i: not i.sanitizer)

    def reproducer(self, item: Input | Finding) -> Reproducer:
        assert item.crash
        data = self.blobs.get(item.pov.blob)
        return Reproducer(
            harness=item.pov.harness, data=data, crash=item.crash, sanitizer=item.sanitizer
        )

    def pov(self, harness: str, data: bytes) -> Pov:
        return Pov(harness=harness, blob=self.blobs.put(data))

    def as_input(self, reproducer: Reproducer, finding: Finding) -> Input:
        """An input that is known to be the finding's bug."""
        return Input(
            pov=self.pov(reproducer.harness, reproducer.data),
            bucket=finding.id,
            origin=finding.origin,
            state=InputState.SAME_BUG,
            finding=finding.id,
            crash=reproducer.crash,
            sanitizer=reproducer.sanitizer,
        )

    def with_pov(self, finding: Finding, reproducer: Reproducer) -> Finding:
        pov = self.pov(reproducer.harness, reproducer.data)
        return finding.replace(pov=pov, crash=reproducer.crash, sanitizer=reproducer.sanitizer)
