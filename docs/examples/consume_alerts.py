import json
import os

from kafka import KafkaConsumer

topic, brokers = f"{os.getenv('TOCSIN_TOPIC_PREFIX', 'tocsin')}.alerts", os.environ["TOCSIN_BROKERS"].split(",")
revisions = {}
for message in KafkaConsumer(topic, bootstrap_servers=brokers, group_id="my-team", auto_offset_reset="earliest"):
    alert = json.loads(message.value)
    if alert["revision"] > revisions.get(alert["alert_id"], 0):  # otherwise a redelivery
        revisions[alert["alert_id"]] = alert["revision"]
        print(alert["status"], alert["priority"], repr(alert["claim"]))
