"""Other people's libraries, as a check on ours. The rows here are those of every.jsonl."""

import json
import os
import sys
from datetime import date, datetime, timezone
from decimal import Decimal
from io import BytesIO
from pathlib import Path

import fastavro
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import thriftpy2
from confluent_kafka import OFFSET_BEGINNING, Consumer, Producer, TopicPartition
from deltalake import DeltaTable, write_deltalake
from thriftpy2.protocol import TBinaryProtocolFactory, TCompactProtocolFactory
from thriftpy2.utils import deserialize, serialize

idl = thriftpy2.load(str(Path(__file__).with_name("every.thrift")), module_name="every_thrift")
PROTOCOLS = {"thrift": TBinaryProtocolFactory(), "thrift-compact": TCompactProtocolFactory()}
TEXT = 'naïve "text"\n'


def structs():
    first = idl.Every(
        flag=True, tiny=-128, small=255, large=2**63 - 1, ratio=-1.5, text=TEXT, price="19.99", day=-1,
        at=1801389600000001, flags=[True, False], counts={"b": -2, "a": 1}, inner=idl.Inner(level=6, note="x"),
        inners=[idl.Inner(level=5), idl.Inner(level=0, note="")],
    )
    second = idl.Every(
        flag=False, tiny=0, small=0, large=0, ratio=0.0, text="", price="-0.01", day=20849, at=0, flags=[], counts={}, inners=[]
    )
    return [first, second]


def thrift_messages(protocol):
    for struct in structs():
        struct.other = {7: [idl.Inner(level=5, note="skipped")]}
        print(serialize(struct, PROTOCOLS[protocol]).hex())


def avro_messages(schema_file):
    schema = fastavro.schema.load_schema(schema_file)
    for number in (7, -8):
        message = BytesIO()
        fastavro.schemaless_writer(message, schema, {"tags": ["a"], "id": number})
        print(message.getvalue().hex())


def check_thrift_topic():
    """A job for `regress --job`, which fails unless the topic holds `structs`."""
    consumer = Consumer({"bootstrap.servers": os.environ["REGRESS_BROKER"], "group.id": "peer", "enable.auto.commit": False})
    consumer.assign([TopicPartition(os.environ["REGRESS_TOPIC"], 0, OFFSET_BEGINNING)])
    found = [deserialize(idl.Every(), consumer.poll().value(), PROTOCOLS[os.environ["REGRESS_FORMAT"]]) for _ in structs()]
    consumer.close()
    assert found == structs(), found
    print("the messages are right")


def check_table(folder):
    rows = sorted(DeltaTable(folder).to_pyarrow_table().to_pylist(), key=lambda row: not row["flag"])
    assert rows == [
        dict(
            flag=True, tiny=-128, small=255, large=Decimal(2**63 - 1), ratio=-1.5, text=TEXT, price=Decimal("19.99"),
            day=date(1969, 12, 31), at=datetime(2027, 1, 31, 10, 0, 0, 1, timezone.utc), flags=[True, False],
            counts=[("a", 1), ("b", -2)], inner={"level": "Highest", "note": "x"},
            inners=[{"level": "High", "note": None}, {"level": "Low", "note": ""}],
        ),
        dict(
            flag=False, tiny=0, small=0, large=Decimal(0), ratio=0.0, text="", price=Decimal("-0.01"), day=date(2027, 1, 31),
            at=datetime(1970, 1, 1, tzinfo=timezone.utc), flags=[], counts=[], inner=None, inners=[],
        ),
    ], rows


def write_table(folder):
    """A partitioned table with a history: of the ids 1 to 5, it ends with 1, 3 and 5."""
    write_deltalake(folder, pa.table({"id": [1, 2, 3], "shop": ["a/b", "c", None]}), partition_by=["shop"])
    DeltaTable(folder).create_checkpoint()
    write_deltalake(folder, pa.table({"id": [4, 5], "shop": ["c", "c"]}), mode="append")
    DeltaTable(folder).delete("id % 2 = 0")


def write_tables_with_features():
    rows = pa.table({"id": [1, 2, 3]})
    write_deltalake("mapping", rows, configuration={"delta.columnMapping.mode": "name"})
    write_deltalake("constraint", rows)
    DeltaTable("constraint").alter.add_constraint({"positive": "id > 0"})
    invariant = {"delta.invariants": json.dumps({"expression": {"expression": "id > 0"}})}
    DeltaTable.create("invariant", pa.schema([pa.field("id", pa.int64(), metadata=invariant)]))

    # `deltalake` deletes a row by writing its file anew, so this commit is spelled out. It deletes the second row.
    write_deltalake("vectors", rows, configuration={"delta.enableDeletionVectors": "true"})
    first, second = (Path(f"vectors/_delta_log/{version:020}.json") for version in (0, 1))
    (add,) = (action["add"] for action in map(json.loads, first.read_text().splitlines()) if "add" in action)
    vector = dict(storageType="i", pathOrInlineDv="^Bg9^0rr910000000000iXQKl0rr91000005c8Xg0rr91", sizeInBytes=34, cardinality=1)
    actions = [{"remove": {"path": add["path"], "dataChange": True}}, {"add": {**add, "deletionVector": vector}}]
    second.write_text("\n".join(map(json.dumps, actions)))


def create_table_with_checkpoints(folder):
    DeltaTable.create(folder, pa.schema([pa.field("id", pa.int64())]), configuration={"delta.checkpointInterval": "3"})


def write_nan(file):
    ratios = [1.0, float("nan")]
    pq.write_table(pa.table({"id": [1, 2], "ratio": ratios, "inner": [{"ratio": ratio} for ratio in ratios]}), file)


def check_nan(folder):
    for column in (pc.field("ratio"), pc.field("inner", "ratio")):
        assert DeltaTable(folder).to_pyarrow_dataset().to_table(filter=column != 1.0)["id"].to_pylist() == [2]


def send_compressed(url, codec, message):
    broker, topic = url.removeprefix("kafka://").split("/")
    producer = Producer({"bootstrap.servers": broker, "compression.type": codec})
    # A batch that would not shrink is sent as it is.
    producer.produce(topic, message + " " * 1000, partition=0)
    assert producer.flush(10) == 0


def write_ids(*ids):
    """Appends to the table of a `regress` run."""
    write_deltalake(os.environ["REGRESS_TABLE"], pa.table({"id": [int(id) for id in ids]}), mode="append")


def write_other_column():
    write_deltalake(os.environ["REGRESS_TABLE"], pa.table({"id": [1, 2], "loaded": [True, True]}))


def write_renamed_column():
    write_deltalake(os.environ["REGRESS_TABLE"], pa.table({"i_d": [1, 2]}))


globals()[sys.argv[1]](*sys.argv[2:])
sys.stdout.flush()
# Arrow's threads can abort an interpreter that is shutting down.
os._exit(0)
