"""The public topics and their records, as JSON Schemas and an AsyncAPI description."""

from importlib.metadata import version
from typing import Any

from pydantic import BaseModel
from pydantic.json_schema import JsonSchemaMode

from stream.drivers.kafka.topics import Names, Topic
from stream.records.inputs import Comment, Delete, Engagement, Feedback, Post
from stream.records.outputs import OUTPUTS

Document = dict[str, Any]

_INPUTS: dict[Topic, tuple[type[BaseModel], ...]] = {
    Topic.POSTS: (Post, Delete),
    Topic.COMMENTS: (Comment, Delete),
    Topic.ENGAGEMENT: (Engagement,),
    Topic.FEEDBACK: (Feedback,),
}
_OUTPUTS: dict[Topic, tuple[type[BaseModel], ...]] = {Topic(name): (record,) for record, name in OUTPUTS.items()}


def documents(names: Names) -> dict[str, Document]:
    """By file name. The description refers to the schemas beside it."""
    modes: tuple[tuple[JsonSchemaMode, dict[Topic, tuple[type[BaseModel], ...]]], ...] = (
        ("validation", _INPUTS),
        ("serialization", _OUTPUTS),
    )
    schemas = {
        _file(record): {"$schema": "http://json-schema.org/draft-07/schema#"} | _schema(record, mode)
        for mode, topics in modes
        for records in topics.values()
        for record in records
    }
    return schemas | {"asyncapi.json": _asyncapi(names)}


def _schema(record: type[BaseModel], mode: JsonSchemaMode) -> Document:
    """In draft 7, the one that AsyncAPI reads."""
    schema = record.model_json_schema(ref_template="#/definitions/{model}", mode=mode)
    return {"definitions" if name == "$defs" else name: value for name, value in schema.items()}


def _file(record: type[BaseModel]) -> str:
    return f"{record.__name__}.schema.json"


def _asyncapi(names: Names) -> Document:
    topics = _INPUTS | _OUTPUTS
    return {
        "asyncapi": "3.0.0",
        "info": {
            "title": "Tocsin",
            "version": version("tocsin"),
            "description": "Kafka topics with one JSON object a message. Delivery is at least once.",
        },
        "defaultContentType": "application/json",
        "channels": {
            str(topic): {
                "address": names(topic),
                "messages": {record.__name__: {"payload": {"$ref": f"./{_file(record)}"}} for record in records},
            }
            for topic, records in topics.items()
        },
        "operations": {
            str(topic): {
                "action": "receive" if topic in _INPUTS else "send",
                "channel": {"$ref": f"#/channels/{topic}"},
            }
            for topic in topics
        },
    }
