"""Checks create-hit request files against botocore's model of MTurk. It opens no connection."""

import json
import re
import sys
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from botocore.loaders import Loader
from botocore.model import ServiceModel
from botocore.validate import validate_parameters

NAMESPACE = "{http://mechanicalturk.amazonaws.com/AWSMechanicalTurkDataSchemas/2006-07-14/ExternalQuestion.xsd}"


def check_limits(value: Any, shape: Any) -> None:
    """The model's patterns, enumerations and maxima, which botocore leaves to the service."""
    if shape.type_name == "structure":
        for name, member in value.items():
            check_limits(member, shape.members[name])
    elif shape.type_name == "list":
        for item in value:
            check_limits(item, shape.member)
    elif shape.type_name == "string":
        rules = shape.metadata
        fits = len(value) <= rules.get("max", len(value)) and value in rules.get("enum", [value])
        if not fits or not re.match(rules.get("pattern", ""), value):
            raise ValueError(f"{value!r} is no {shape.name}")


def main(files: list[str]) -> None:
    service = ServiceModel(Loader().load_service_model("mturk", "service-2"))
    shape = service.operation_model("CreateHIT").input_shape
    for file in files:
        request = json.loads(Path(file).read_text(encoding="utf-8"))
        validate_parameters(request, shape)
        check_limits(request, shape)
        tags = [node.tag for node in ElementTree.fromstring(request["Question"]).iter()]
        if tags != [NAMESPACE + tag for tag in ("ExternalQuestion", "ExternalURL", "FrameHeight")]:
            raise ValueError(f"{tags} is no ExternalQuestion")
    print(f"{len(files)} valid")


if __name__ == "__main__":
    main(sys.argv[1:])
