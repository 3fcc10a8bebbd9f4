"""Words that name a column. Among cells that are all words, little else tells a header from a record."""

import re

_WORDS = """
abbreviation account acronym action activity address age agency allergen allowance amount answer area
assignee assignment attribute author backup benefit book branch brand building campus capacity category
cause chapter city class client club code color colour command comment committee company condition
contact content cost country county course coverage customer date day deadline default definition
department description detail device difficulty dish district document drink due duration e-mail email
employee end entry equipment event example expense explanation extension feature fee field file floor
format frequency function game gender goal grade group guest holder holiday host hour id ingredient
instruction instructor issue item job key keyword label language lead leader lecturer lesson level limit
link location manager material max meal meaning member message method min model module month name note
number office option organisation organization origin outcome owner parameter partner period permission
person phone place plan player policy position price priority problem product programme project property
provider purpose qty quantity question rate reading reason record reference region remark requirement
resource response responsibility result revenue reviewer risk role room route rule salary schedule
school score seat section service session setting shift site size skill software solution source speaker
species sport staff stage start state status step student subject summary supervisor supplier surname
symptom system tag task teacher team term text tier time title tool topic total translation tutor type
unit url use user username value vendor venue version volunteer website week weight what when where who
why word year
abteilung adresse ansprechpartner antwort aufgabe bedeutung begriff bemerkung beschreibung bezeichnung
datum fach frage funktion kategorie kurs land nachname ort raum rolle stadt thema titel typ vorname
catégorie cours définition fonction lieu matière nom pays prénom réponse rôle salle
tâche terme titre ville
apellido asignatura categoría ciudad curso definición departamento descripción dirección estado fecha
lugar nombre país pregunta producto respuesta tarea tema tipo título
categoria cidade città cognome data descrição descrizione domanda função indirizzo luogo nome paese
pergunta prodotto produto resposta risposta ruolo sobrenome titolo
achternaam afdeling antwoord functie naam omschrijving onderwerp plaats taak voornaam vraag
adres dział imię kategoria kraj miasto nazwa nazwisko odpowiedź opis przedmiot pytanie stanowisko temat
адрес вопрос город должность имя категория название наименование описание ответ отдел предмет страна тема
тип фамилия фио
adı açıklama cevap görev soru soyadı şehir ülke alamat jabatan jawaban keterangan nama pertanyaan tên
名前 氏名 住所 内容 担当 担当者 科目 種類 部署 項目 場所 備考 質問 回答 説明 役職
姓名 名称 名稱 地址 地点 备注 类别 类型 职位 课程 负责人 部门 说明 问题 项目
이름 성명 구분 내용 담당자 부서 비고 장소 질문 항목
ชื่อ นามสกุล วันที่ เวลา ราคา จำนวน รายการ รายละเอียด หมายเหตุ ห้อง ตำแหน่ง คำถาม คำตอบ ความหมาย ประเภท แผนก
ผู้รับผิดชอบ ผู้สอน วิชา สถานที่ หัวข้อ
الاسم الجواب الدولة السؤال العنوان القسم المادة المدينة المكان النوع الوصف الوظيفة ملاحظات
הערות כתובת מחלקה מקום נושא סוג עיר שאלה שם תיאור תפקיד תשובה नाम पता पद प्रश्न विवरण विषय
"""
_NAMES = frozenset(_WORDS.split())


def is_field_name(cell: str) -> bool:
    """The word alone, as in "Rooms" or "Cost (EUR)"."""
    word = _bare(cell)
    return not _NAMES.isdisjoint((word, word.removesuffix("s"), re.sub("ies$", "y", word)))


def names_a_field(cell: str) -> bool:
    """As "Exam date", "Date of birth" and "first_name" do too, but not "Room A" or "Week 3"."""
    words = re.split(r"[ _/]", _bare(cell).partition(" of ")[0])
    return len(words) <= 3 and is_field_name(words[-1]) and not any(map(str.isdigit, cell))


def _bare(cell: str) -> str:
    return cell.partition(" (")[0].lower().rstrip(":?")
