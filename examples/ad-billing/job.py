"""The same job in Python, for `regress --format thrift --job python3 job.py`.

It reads the topic to its end, writes its table and exits, which is how a job says that it is finished.
"""

import os
from collections import defaultdict
from datetime import datetime, timezone
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
import thriftpy2
from confluent_kafka import OFFSET_BEGINNING, Consumer, KafkaException, TopicPartition
from deltalake import write_deltalake
from thriftpy2.protocol import TBinaryProtocolFactory, TCompactProtocolFactory
from thriftpy2.utils import deserialize

events = thriftpy2.load(str(Path(__file__).with_name("events.thrift")), module_name="events_thrift")
HOUR_MICROS = 3_600_000_000


def messages():
    topic = os.environ["REGRESS_TOPIC"]
    consumer = Consumer({"bootstrap.servers": os.environ["REGRESS_BROKER"], "group.id": topic, "enable.auto.commit": False})
    partitions = consumer.list_topics(topic).topics[topic].partitions
    consumer.assign([TopicPartition(topic, number, OFFSET_BEGINNING) for number in partitions])
    for _ in range(int(os.environ["REGRESS_MESSAGES"])):
        message = consumer.poll()
        if message.error():
            raise KafkaException(message.error())
        yield message.value()
    consumer.close()


protocol = TCompactProtocolFactory() if os.environ["REGRESS_FORMAT"] == "thrift-compact" else TBinaryProtocolFactory()
seen, bills = {}, defaultdict(lambda: {"impressions": 0, "clicks": 0, "cost": Decimal(0)})
for value in messages():
    event = deserialize(events.Event(), value, protocol)
    if event.id in seen and abs(event.at - seen[event.id]) < HOUR_MICROS:
        continue
    seen[event.id] = event.at
    if event.viewer and event.viewer.is_bot:
        continue
    bill = bills[event.ad.campaign, datetime.fromtimestamp(event.at // HOUR_MICROS * 3600, timezone.utc)]
    if event.action == events.Action.CLICK:
        bill["clicks"] += 1
        bill["cost"] += Decimal(event.ad.bid_micros).scaleb(-6)
    else:
        bill["impressions"] += 1

rows = [{"campaign": campaign, "hour": hour, **bill} for (campaign, hour), bill in bills.items()]
write_deltalake(os.environ["REGRESS_TABLE"], pa.Table.from_pylist(rows))
