from core.store import arrivals, chunks, publishing
from kb.glossary.parsing import read_glossary

ENERGY = """\
terms:
  soc:
    en: "State of Charge"
    th: "สถานะการประจุ"
    definition: "Share of a battery's capacity that is left"
    data_column: "soc_pct"
    target: "> 20%"
    related: ["dod"]
  dod:
    en: "Depth of Discharge"
    de: "Entladetiefe"
    definition:
      en: "How much has been used"
      th: "ส่วนที่ใช้ไปแล้ว"
  mape:
    en: "Mean Absolute Percentage Error"
    definition: "Average miss of a forecast"
    target: "< 10%"
  inverter:
    th: "อินเวอร์เตอร์"
    definition: "Turns direct current into alternating current"
  wind:
    th: "ลม"
    definition: "Moving air"
acronyms:
  SOC: "State of Charge"
  IT: "Information Technology"
  NO: "Nitric Oxide"
  REST: "Representational State Transfer"
  R&D: "Research and Development"
"""


def parse(text, filename="glossary.yaml"):
    return read_glossary(filename, text.encode() if isinstance(text, str) else text)


def texts(text, filename="glossary.yaml"):
    return [passage.content for passage in parse(text, filename).passages]


def store(app, text, filename="glossary.yaml", kb="default"):
    """As the ingester does, but without a model. Returns the knowledge base as it then is."""
    kb_id = app.knowledge_base(kb, create=True).id
    embedded = [chunks.Embedded(passage, [0.0], 0) for passage in parse(text).passages]
    with app.database.write() as connection:
        document = arrivals.receive(connection, kb_id, filename, text.encode())
        chunks.replace_from(connection, document.id, 0, embedded, "none")
        publishing.publish(connection, document, len(embedded), None, kind="glossary")
    return app.knowledge_base(kb)


def headings(hits):
    return [hit.chunk.passage.section_heading for hit in hits]
