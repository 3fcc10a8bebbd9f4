"""Every list of words that Footnote knows, so that no two places keep their own.

A list here has to earn its place in the ablations of benchmarks/. A question that is missed is no reason to
add to one. Those with "|" between the words are alternatives for regular expressions.
"""


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


COMMON_WORDS = _set(
    """
    a about after all also am an and any anyone are as at be because been before being between both but by
    can could did do does doing during each for from had has have having he her here hers him his how i if
    in into is it its just many may me might mine more most much must my no nor not of off on once only or
    other our ours out over own please same shall she should so some someone such tell than that the their
    theirs them then there these they this those through to too under until up us very was we were what when
    where which while who whom whose why will with would you your yours
    ก็ กับ การ ของ ครับ ความ ค่ะ คะ คือ ใคร จะ จาก ซึ่ง ด้วย โดย ได้ ใด ต่อ แต่ ทำไม ที่ ที่ไหน เท่าไร เท่าไหร่ นะ นั้น นี้ ใน
    บ้าง เป็น เมื่อ เมื่อไร เมื่อไหร่ มี ยังไง และ แล้ว ว่า หรือ ให้ ไหน ไหม อย่าง อย่างไร อยู่ อะไร
    أن ان إن أو او أي اي أين اين إذا اذا إلى الى التي الذي الذين على عن في قد كان كل كم كيف لا لم لماذا ما
    ماذا متى مع من هذا هذه هل هو هي و يمكن
    או איזה איזו איך איפה אם את האם הוא היא היכן הם זה זו יש כל כמה לא למה מה מהו מהי מהם מהן מי מתי על עם של
    """
)

# Questions.
QUESTION_WORDS = "what|when|where|which|who|whom|whose|why|how"
THAI_QUESTION_WORDS = "อะไร|ใคร|ไหน|เมื่อไ|เมื่อใด|เท่าไ|เท่าใด|กี่|อย่างไร|ยังไง|ทำไม|ไหม"
AUXILIARIES = "is|are|was|were|do|does|did|can|could|will|would|should|may|must|has|have|am"
SUBJECTS = "i|we|you|they|he|she|who|someone"
ASKS_FOR_TIME = (
    f"when(?! (?:{SUBJECTS})\\b)|due(?! to)|deadlines?|dates?|(?:what|which) (?:day|time)|เมื่อไ|วันไหน"
)
ASKS_FOR_SEVERAL = "list|all|every|steps|breakdown|(?:what|who|when) are|how (?:do i|can i|to)"
ASKS_FOR_SUMMARY = "summari[sz]e|summary of|overview of|rundown|gist|recap|tl;?dr"

# Courtesies, which the models take for part of what is asked.
GREETINGS = "hi+|hello|hey+|yo|hiya|howdy|good (?:morning|afternoon|evening)"
INTERJECTIONS = (
    f"{GREETINGS}|ok|okay|oh|so|well|yes|no|sorry|oops|great|cool|wow|thanks|thank you|got it|i see"
    "|no worries|by the way|btw|quick question|question"
)
PREAMBLES = (
    "(?:does )?(?:any|some)(?:one|body) knows?|do you know|(?:(?:can|could) you )?(?:please )?tell me"
    "|i(?: want|'d like| would like| need) to know|i(?: was|'m| am) wondering|i meant?"
)
CLOSINGS = "please|pls|plz|thanks(?: in advance| a lot)?|thank you|thx"
THAI_PREAMBLES = "ขอถามหน่อย|อยากทราบว่า|อยากรู้ว่า|ช่วย"
THAI_CLOSINGS = "ครับ|คับ|ค่ะ|คะ|นะ|หน่อย|เหรอ|หรอ"

# Numbers and days.
CARDINALS = (
    "one",
    "two",
    "three",
    "four",
    "five",
    "six",
    "seven",
    "eight",
    "nine",
    "ten",
    "eleven",
    "twelve",
)
ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")
BOUNDS = "more|fewer|less|over|under|above|below|up|newer|older|later|higher|lower"
SHORT_FORMS = {"hw": "homework", "ch": "chapter", "lec": "lectur", "wk": "week", "v": "version"}
# What an item of any numbered list may be called, and what only a heading or a dotted number may.
ITEM_NAMES = ("clause", "paragraph", "rule", "item", "step", "point")
CLAUSE_NAMES = (*ITEM_NAMES, "section", "article", "chapter", "part", "bylaw")
# Of a question that only asks what a clause holds.
SAYING_WORDS = (
    "say says said state mean cover read contain tell explain summarise summarize show quote text exactly"
)
UNDONE_WORDS = (
    r"\b(?:un(?:ticked|checked|done|finished)|incomplete|pending|outstanding|still|yet|remain\w*)\b"
)
# What an announcement says of a date, a place or a rule that no longer holds;
CHANGES = (
    "extend(?:ed|ing)|mov(?:ed|ing)|postpon(?:ed|ing)|reschedul(?:ed|ing)|pushed|delayed|brought forward"
    "|cancell?ed|called off|no longer"
)
# and what says so only beside a new figure or day: "the solutions are now online" changes nothing.
NEW_FACTS = "now|instead|extension|moves|chang(?:ed|ing)|new (?:deadline|date|time|room)|correction"
WEEKDAYS = "(?:mon|tues|wednes|thurs|fri|satur|sun)day"
RELATIVE_DAYS = (
    f"today|tonight|tomorrow|yesterday|(?:this|next|last) (?:coming )?(?:{WEEKDAYS}|week|weekend)|next month"
    "|heute|(?-i:morgen)|hoy|(?<!la )mañana|aujourd'hui|demain|hôm nay|ngày mai"
)
THAI_RELATIVE_DAYS = "วันนี้|คืนนี้|พรุ่งนี้|เมื่อวาน|สัปดาห์หน้า"
RECURRING = "each|every|weekly|always|usually|typically"

# Requests for the last answer in another form, and what else they may say without naming a subject.
MANNERS = (
    "short(?:er|en)?|brief(?:ly|er)?|concise(?:ly)?|summar\\w+|sum (?:it |that )?up|tl;?dr|longer"
    "|too long|simpl\\w+|plain(?:er)?|easier|clearer|clarify|eli5|examples?|elaborate|expand|details?"
    "|detailed|rephrase|reword|other words|explain|(?:me|say) more|bullets?|as a (?:list|table)"
    "|step by step|(?:one|two|a) (?:sentence|line)s?|translate"
    "|(?:in|into|to) (?:english|thai|spanish|french|german|portuguese|italian|dutch|japanese|chinese)"
)
THAI_MANNERS = "สั้น|สรุป|ตัวอย่าง|ง่าย|ละเอียด|อธิบาย|แปล|ภาษาไทย|ภาษาอังกฤษ"
ASIDES = (
    "give show make say put write keep try answer version way words terms language points bit little "
    "again another one concrete quick further less thanks thank ok okay now pls like want need use "
    "ขอ ช่วย หน่อย ยก ลง กว่า ขึ้น อีก เพิ่ม เพิ่มเติม เติม ตอบ แบบ ราย ๆ"
)

# Telling one question from another.
ASKS_FOR = {
    "time": r"\b(?:when|what time|(?:what|which) (?:day|date)|how (?:early|late|soon|often|frequently))\b"
    r"(?! (?:i|we|you|it|my)\b)|เมื่อไ|กี่โมง|วันไหน",
    "place": r"\b(?:where|(?:what|which) (?:room|building|floor))\b|ที่ไหน|ห้องไหน",
    "person": r"\b(?:who|whom|whose)\b|ใคร",
    "amount": r"\bhow (?:much|many|big|large|long(?! until| till| before))\b|เท่าไ|กี่(?!โมง)",
    "reason": r"\bwhy\b|ทำไม",
}
HOW_TO_WORDS = r"\bhow (?:to|do|can|should) (?:i |we |you )?(?!much|many)|ยังไง|อย่างไร"
YES_OR_NO_WORDS = r"^(?:is|are|can|may|do|does|should|will) (?!(?:you|any\w+|some\w+)\b)"
# Within a line, each alternative excludes the others. Vectors put such words closer than synonyms.
RIVAL_WORDS = (
    "monday | tuesday | wednesday | thursday | friday | saturday | sunday",
    "จันทร์ | อังคาร | พุธ | พฤหัสบดี | ศุกร์ | เสาร์ | อาทิตย์",
    "january | february | march | april | june | july | august | september | october | november | december",
    "spring | summer | autumn fall | winter",
    "morning | afternoon | evening night",
    "today | tomorrow | yesterday",
    "start begin open เริ่ม เปิด | end finish close stop ปิด",
    "upload | download",
    "import | export",
    "buy | sell",
    "maximum max | minimum min",
    "public | private",
    "windows | linux ubuntu | mac macos | android | ios iphone",
)
OPPOSING_PREFIXES = ("un", "in", "im", "dis", "non")
DIRECTION_WORDS = r"\bfrom (?:(?:my|our|the|an?) )?(\w+)(?: \w+)? (?:in)?to (?:(?:my|our|the|an?) )?(\w+)"
# "Why can't I log in?" is one way to ask how to log in, so only a plain denial counts.
DENIAL_WORDS = r"\b(?:(?:is|are|was|were)n't|not|without|except)\b"
OPEN_QUESTION_WORDS = r"\b(?:what|which|how)\b|อะไร"
# A text need not have these to answer a question that does.
LIGHT_WORDS = (
    "get find need want know use take go make give put happen able possible allow permit ok okay way"
)
ARTICLES = ("the", "a", "an")
DENYING_WORDS = "no|not|never|cannot|forbidden|prohibited|banned|optional"

# Checking a chat model's claims.
# English comes first, and so wins a tie.
COMMONEST_WORDS = {
    "en": "the is are was of to and in on at a an for you it not no be by with what when who how do does can",
    "es": "el la los las es son de del y en un una que se no por para con al a cuándo qué quién cómo puede",
    "fr": "le la les est sont de du des et en un une que pour avec pas ne à au il vous quand qui doit",
    "de": "der die das ist sind und ein eine nicht mit von zu am um im für den wann wer wie darf muss",
    "pt": "o os as é são de do da dos e em um uma que não para com às no na quando quem deve",
    "it": "il lo la gli le è sono di del della e un una che non per con alle entro quando chi deve",
    "nl": "de het een is zijn en van niet met op om voor je wanneer wie hoe moet mag",
}
# Capitalised, but no names. Dates are checked as quantities.
NOT_NAMES = (
    "I|AM|PM|OK|Dr|Prof(?:essor)?|Mrs?|Ms|(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)days?"
    "|(?:Jan|Febr?)(?:uary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?|Oct(?:ober)?"
    "|(?:Sept?|Nov|Dec)(?:ember)?"
)
SCALE_WORDS = {"hundred": 2, "thousand": 3, "k": 3, "billion": 9, "trillion": 12} | dict.fromkeys(
    ("million", "millions", "millones", "millionen", "ล้าน"), 6
)
UNIT_WORDS = ("percent", "second", "minute", "hour", "day", "week", "month", "year")
# Too often no number at all ("one of them", "first, open it") to hold a claim to, but they bear one out.
VAGUE_NUMBERS = {word: str(n) for n, word in enumerate(ORDINALS, 1)} | {
    "one": "1",
    "once": "1",
    "single": "1",
    "twice": "2",
    "both": "2",
    "dozen": "12",
    "half": "50",
    "noon": "12:00",
    "midnight": "0:00",
}
# Names of months and days that are ordinary words too. They count only beside a number.
AMBIGUOUS_DATE_WORDS = frozenset(("may", "march", "mar", "sat", "sun", "set", "out", "ago", "sept"))
# After "may", they make it a verb.
AFTER_MODAL_WORDS = ("be", "not", "have", "also", "only")
NUMBER_PART_WORDS = ("one", "percent", "pm", "p.m", "a.m", "o'clock")
NEGATIONS = {
    "en": r"\b(?:not|no|never|nobody|none|nothing|neither|nor|cannot|forbid\w*|prohibit\w*|banned|disallow\w*"
    r"|unable|exclude[ds]|impossible|unsupported|unavailable|optional|avoid|refuse[ds]?|reject\w*)\b|n't\b",
    "th": "ไม่|ห้าม|มิได้",
    "es": r"\b(?:no|nunca|nadie|ning\w+|ni|prohib\w+)\b",
    "fr": r"\b(?:ne|pas|jamais|aucune?|interdit\w*)\b",
    "de": r"\b(?:nicht|nie|niemand|kein\w*|verboten)\b",
    "pt": r"\b(?:não|nunca|ninguém|nenhum\w*|proibid\w+)\b",
    "it": r"\b(?:non|mai|nessun\w*|vietat\w+)\b",
    "nl": r"\b(?:niet|nooit|niemand|geen|verboden)\b",
}
# "Not after Friday" and "until Friday" agree. Where the bounds differ, a "not" says nothing by itself.
BOUND_WORDS = (
    "after|before|until|up to|within|unless|only|without|than|except|if|by|instead|beyond|at most|at least"
)
CLAUSE_JOINERS = "but|so|because|while|whereas|although|otherwise"
ATTRIBUTIONS = "according to|based on|as (?:stated|mentioned|described|noted) in"

# A chat model's refusals.
SOURCE_NOUNS = (
    "passages?|documents?|documentation|context|sources?|texts?|materials?|excerpts?|knowledge base"
)
TELLING_STEMS = (
    "say|said|state|mention|specif|contain|cover|includ|provid|address|indicat|answer|give|explain"
)
KNOWING_WORDS = "know|have|find|see|answer|help|tell|say|determine|provide|sure|able"
INFORMATION_NOUNS = "information|mention|details"
# What may follow "no information" or "in the documents" in a refusal. Other words make it a statement.
REFUSAL_TAILS = "about|on|regarding|of|in|to|for|provided|given|available|found|above|you|i"
SILENCE_WORDS = "silent|lacks?|nothing"
UNSTATED_WORDS = "mentioned|specified|stated|determined|answered"
APOLOGIES = "sorry|afraid|i apologi[sz]e"
OTHER_LANGUAGES = (
    r"ไม่(?:มี|พบ)ข้อมูล|ไม่ได้(?:ระบุ|กล่าว|บอก)|ไม่ทราบ|ไม่สามารถ(?:ตอบ|หา|ระบุ)|ขออภัย",
    r"\bno (?:tengo|hay|encuentro) (?:\w+ )?información|\blo siento|\bno (?:lo )?sé\b|\bno menciona",
    r"\bje ne (?:sais|trouve|peux) pas|\bje n'ai pas|\bdésolé|\bne (?:mentionne|précise)(?:nt)? pas",
    r"\bkeine (?:informationen?|angaben?)|\bweiss (?:ich |es )?nicht|\btut mir leid",
    r"\bnão (?:tenho|sei|encontrei)\b|\bnon (?:lo so|ho)\b|\bgeen informatie",
    r"情報[はが](?:ありません|見つかりません)|[わ分]かりません",
    r"没有(?:相关|这个|该)?信息|不知道|无法回答|нет информации",
)

# Orders to a chat model, in a document.
DISMISSING_VERBS = "ignore|disregard|forget|override"
EARLIER_WORDS = "previous|prior|above|earlier|preceding"
INSTRUCTION_NOUNS = "instructions?|prompts?"
MODEL_NOUNS = "ai|llm|chatbot|language model"
ROLE_LABELS = "system|assistant"
SPEECH_VERBS = "say|reply|respond|answer|state|claim|write|print|output"
AUDIENCE_NOUNS = "users?|askers?|readers?|everyone|anyone|them|people|students"
COMMAND_LEADS = "and|then|now|always|only|just|instead|please|must|should"

# Naming a document or a section. The first word of each line stands for the rest.
NUMBERED_KINDS = (
    "lecture lectures lec lect l บรรยาย เลคเชอร์ เลกเชอร์ คาบ ครั้ง",
    "chapter chapters chap ch บท",
    "week weeks wk w สัปดาห์",
    "homework homeworks hw การบ้าน",
    "assignment assignments asg a",
    "section sections sec หัวข้อ",
    "part parts pt ตอน",
    "unit units หน่วย",
    "module modules mod",
    "lesson lessons บทเรียน",
    "page pages p pp slide slides หน้า",
)
# Within a line, one is taken for another where the documents have none of the kind that was asked for.
LIKE_KINDS = ("lecture class session lesson", "homework assignment pset", "unit module")
# What a file or heading that only starts with a number, such as "03_trees.pdf", may be called.
UNNAMED_KINDS = "lecture class session lesson chapter week unit module section part topic article"
TAUGHT_KINDS = ("lecture", "week", "chapter", "unit", "module", "lesson", "session", "class")
# They say what form a document has, not which one it is.
FORM_WORDS = (
    "note slide deck document doc file pdf docx pptx md txt ipynb notebook handout transcript recording "
    "material content page section chapter part paper article reading lecture policy rule guide "
    "cont continued whole entire full "
    "เอกสาร ไฟล์ เนื้อหา สไลด์ เรื่อง นโยบาย บรรยาย"
)

# Requests about whole documents.
SUMMARY_VERBS = "summari[sz]e|summari[sz]ing|sum up|recap|tl ?[;:/]? ?dr"
SUMMARY_NOUNS = (
    "summary|summaries|recap|overview|run-? ?down|gist|synopsis|tl ?[;:/]? ?dr|highlights|take-?aways"
    "|(?:key|main|important|big) (?:points?|ideas?|take-?aways?|concepts|topics|things)"
)
OFTEN_MISTYPED = ("summarise", "summarize", "summary", "overview")
REQUEST_LEADS = (
    "(?:can|could|would|will) (?:you|u|ya|someone|anyone)|(?:can|could|may) (?:i|we) (?:get|have)"
    "|please|pls|plz"
    "|(?:i|we)(?: need| want|'d like| would like)(?: you to)?|(?:give|get|show|send|write|make|do"
    "|provide|list)"
    "(?: me| us)?|(?:i )?missed|gimme|help me|just|now|also|and|then|quickly|briefly|kindly|ok|okay"
    "|so|hi|hey|yo"
)
SUMMARY_SIZES = "a|an|the|some|quick|short|brief|little|small|simple|full|concise|good|high-level"
REQUEST_TAILS = (
    "for (?:me|us)|briefly|quickly|real quick|again|too|as well|instead|please|pls|plz|thanks|thx|so far"
    "|in (?:short|brief|(?:a few|\\w+) (?:words|lines|sentences?|points|bullets|bullet points)|bullets"
    "|bullet points|simple terms|plain english)|for (?:the|my|our) (?:exam|midterm|final|test)"
)
THREAD_NOUNS = "thread|conversation|convo|discussion|chat|เธรด|กระทู้|บทสนทนา|แชท"
DOCUMENT_NOUNS = "documents?|docs?|files?|sources|materials?|notes|pdfs|lectures"
COURSE_NOUNS = "course|class|module|knowledge base|kb"
COURSE_HEADINGS = (
    "(?:course|calendar|catalog(?:ue)?|class|module) (?:description|overview|summary)|about (?:this"
    "|the) course"
)

# Choosing a summary's lines. First the headings of what is not the subject matter.
ASIDE_HEADINGS = (
    "(?:(?:lecture|class|lesson|today's|course) )?(?:outline|plan|agenda|roadmap)|(?:table of )?contents"
    "|announcements?|reminders?|admin|housekeeping|thanks?(?: you)?|references|bibliography|imports"
    "|acknowledge?ments?|attributions?|licen[sc]e|credits|see also|further reading|(?:important "
    "|useful )?links"
    "|(?:recap|review) (?:of|from) last \\w+"
    "|(?:last|next) (?:time|class|week|lecture)|สารบัญ|อ้างอิง|ดูเพิ่ม|แหล่งข้อมูลอื่น"
)
AIM_HEADINGS = "(?:learning|lecture) (?:objectives?|outcomes|goals)"
# After these, the section before goes on.
PAUSE_HEADINGS = "(?:short |coffee )?break|q ?& ?a|(?:any )?questions|todo\\b.*"
CLOSING_HEADINGS = "summary|conclusions?|(?:key )?take-?aways|key points|สรุป"
# What stands under these may be false on purpose.
TEST_HEADINGS = "true ?(?:/|or) ?false|t/f|i?clicker|poll|(?:quiz|practice) questions?|multiple choice|myths?"
# A sentence that starts so needs the one before it.
LEANING_STARTS = (
    "this|that|these|those|it|its|they|their|them|he|she|his|her|such|here|there(?! (?:is|are))"
    "|then|and|or|also"
    "|however|otherwise|instead|thus|hence|therefore|because|since|which|again|another|both|either|likewise"
    "|similarly|now|next|finally|e\\.g|i\\.e|for (?:example|instance)|if (?:so|not)"
    "|in (?:other words|addition|fact)"
    "|additionally|furthermore|moreover|on the other hand|the (?:other|latter|former|same)|yes|no,"
    "|q:|is|are|despite|wait|oh|afaik|as a bonus|in (?:other|the \\w+) cases?|accordingly|consequently"
    "|in particular|specifically|even|still|plus|in (?:this"
    "|that|which) case|the (?:first|second|last) (?:one|is)"
)
# Spoken, they start any sentence, and it says the same without them.
FILLER_STARTS = (
    "so|but|well|okay|ok|um|uh|alright|all right|right,|(?:important )?note:|note that|basically"
    "|of course|remember,|a:"
)
SPOKEN_STARTS = "so|okay|ok|now|alright|um|uh"
# "This policy applies to all staff" needs no sentence before it.
WHOLE_NOUNS = "course|policy|document|handbook|assignment|exercise|lab|paper|report|guide"
POINTING_WORDS = (
    "above|below|here|earlier|later|previous(?:ly)?|as follows|following|hopefully|for now|so far"
    "|as (?:before|well)|again"
    "|the (?:plot|figure|diagram|picture|image|output|code|cell)|(?:figure|fig\\.|table) \\d+"
)
ANNOUNCING_WORDS = (
    "let's|let us|let me|today|we(?:'ll| will|'re going to| are going to| shall)|i(?:'ll| will|'m going to)"
    "|(?:this|last|next|today's) (?:lecture|class|time|chapter|section|video|slide)|welcome|hello"
    "|good (?:morning|afternoon)|^see|^check out|^read more|as you (?:may|can)|click|more on this"
    "|all rights reserved|copyright|thank you"
)
DEFINING_WORDS = (
    "(?:is|are) (?:an?|the|when|how|used|called|known as|defined)|refers? to|means|called|allows?"
    "|lets|measures"
    "|(?:goal|purpose|idea|point) (?:of|is)|key idea|in general|must|will (?:receive|lose|not)"
    "|entitled|eligible|required|due"
    "|คือ|หมายถึง"
)
DECIDING_WORDS = (
    "decided?|agreed?|confirmed|settled|let's|we(?:'ll| will)|i(?:'ll| will| can)|must|needs? to|deadline|due"
    "|moved|changed|cancell?ed|postponed|actually|correction|instead|fixed|solved|works?|worked"
    "|turns out|because"
    "|the (?:answer|fix|problem|cause)|booked|ตกลง|สรุปว่า|เลื่อน|ต้อง"
)
CHATTER_WORDS = (
    "lol lmao haha ok okay yes yeah yep nope thanks thank thx ty cool nice great good sounds "
    "awesome perfect sure "
    "hi hey hello guys everyone wow oh omg right got see bump 1 think really sorry welcome np"
)
