"""The header of a model of an earlier format version, as today's would be.

Version 2 added how the numbers and the text of the file were read. Version 3 added free text, the
calibration, and the models that cluster. Version 4 has one shape for both tasks, and
added pictures, and the reading of a long text in windows. Version 5 added the calibration of a
whole row.
"""

from typing import Any

#: A header, or any part of one, as JSON holds it.
Json = dict[str, Any]


def upgrade(header: Json) -> Json:
    """Return a header of any version in the present one."""
    if header["format_version"] < 4:
        header = _as_version_4(header)
    kind, fields = header["head"]["step"]
    if kind == "tagger":
        fields.setdefault("row_calibration", None)
    return header


def _as_version_4(header: Json) -> Json:
    parts = _clusterer(header) if header.get("task") == "cluster" else _tagger(header)
    scaler, head, (rows, answers) = parts
    probe = rows if "views" in rows else {"views": {"dict": {"columns": rows}}}
    return {
        "written_by": header["written_by"],
        "columns": _columns(header.get("layout", header), header["encoder"]),
        "sentences": header.get("sentences") and {"kind": "first window"} | header["sentences"],
        "scaler": scaler,
        "head": head,
        "probe": [probe, answers],
    }


def _tagger(header: Json) -> tuple[Json, Json, list[Json]]:
    scaler, *steps = ({"step": step} for step in header["steps"])
    fields = {"names": header["labels"], "steps": {"tuple": steps}, "familiar": None}
    fields |= {"calibration": header.get("calibration"), "sharpness": None}
    return scaler, {"step": ["tagger", fields]}, header["probe"]


def _clusterer(header: Json) -> tuple[Json, Json, list[Json]]:
    fields = dict(header["parts"]["dict"])
    scaler, fields["new_words"] = fields.pop("scaler"), 0.6
    return scaler, {"step": ["clusterer", fields]}, header["probe"]["tuple"]


def _columns(layout: Json, encoder: Json) -> Json:
    spellings = layout.get("spellings", {})
    columns = [
        {"name": name, "kind": "number", "fill": fill, "spelling": spellings.get(name)}
        for name, fill in zip(encoder["numbers"], encoder["fill"], strict=True)
    ]
    columns += [own | {"kind": own["kind"].replace("text", "letters")} for own in encoder["words"]]
    columns += [{"name": name, "kind": "text"} for name in encoder.get("text", [])]
    return {
        "header": layout["columns"],
        "hidden": layout["label_columns"],
        "columns": columns,
        "is_sparse": encoder["is_sparse"],
        "encoding": layout.get("encoding"),
    }
