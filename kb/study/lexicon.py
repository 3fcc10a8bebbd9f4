"""The English words by which a sentence is told to be fit for a quiz. "|" parts a pattern's alternatives."""

from core.language.lexicon import COMMON_WORDS, WEEKDAYS


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


# Sections that hold plans, tasks, or statements that may be false on purpose.
UNTAUGHT_SECTIONS = (
    r"true ?(?:/|or|-) ?false|t/f|announcements?|outline|agenda|(?:lecture|lesson|class) plan|objectives"
    r"|outcomes|exercises?|activity|quiz|polls?|i?clicker|myths?|misconceptions?|references|bibliography"
    r"|acknowledge?ments?|about me|table of contents|further reading|(?:practice|review|discussion) questions"
    r"|revision history|change ?log"
)
SUMMING_SECTIONS = r"summary|recap|takeaways?|key (?:points|ideas|terms|concepts)|conclusions?"
UNTAUGHT_LISTS = r"true ?(?:/|or|-) ?false|which of the (?:following|these)|all that apply|\bmyths?\b"
_MONTHS = (
    "Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?|Sep(?:t|tember)?"
    "|Oct(?:ober)?|Nov(?:ember)?|Dec(?:ember)?"
)
OCCASIONS = (
    rf"(?:{WEEKDAYS})s?|(?-i:{_MONTHS})[.,]? \d{{1,2}}(?:st|nd|rd|th)?|\d{{1,2}} (?-i:{_MONTHS})"
    r"|\d{1,2}:\d\d\w*|\d{1,2} ?[ap]\.?m|\d{4}-\d\d-\d\d|\d\d?/\d\d?/\d+|room \d+|office hours?"
)
COURSE_BUSINESS = (
    r"homeworks?|hw\d*|assignments|(?:the|this|each|an|your) assignment|lectures?|lecturers?|(?<!of )courses?"
    r"|exams?|midterms?|quiz(?:zes)?|tutorials?|syllabus|piazza|canvas|moodle|gradescope|instructors?"
    r"|(?-i:TAs?|[A-Z]{2,4} ?\d{3})|(?:in|next|last|during) class|grad(?:es?|ed|ing)|marks|rubric|waitlist"
    r"|semester|prerequisites?"
)

# What points outside the sentence, or at the one who speaks.
POINTERS = (
    r"this|these|those(?! who)|here|now|today|again|earlier|later(?! than)|previous(?:ly)?|former"
    r"|(?<!above/)(?:above|below)(?!/| an? | the \w+ of| \$?\d| zero| average)"
    r"|latter|following|aforementioned|(?<!, )such(?! as| that)|too(?! \w)|as well(?! as)|still"
    r"|instead(?! of)|(?:last|next|that) (?:time|week|case|way|point|one|last)|so far|figures?"
    r"|(?:the|that) (?:plot|table|image)|(?-i:I)|me|my|let'?s|we'(?:ve|re)|we'll(?! use| start)"
    r"|(?<!can )see|yet|already|the (?:others|(?:other|rest|same)(?! \w))"
    r"|we (?:will(?! use)|\w+[^e\W]ed|did|saw|got|had|were|just|have been)"
    r"|that(?=[.,]|$)|he|she|his|her|him|(?<!without )(?<!one )(?<!to )another"
)
OPENING_POINTERS = (
    r"it|its|they|their|them|that|both|either|neither|then|thus|otherwise|or|because|which|e\.g"
)
# What a sentence may open with and lose nothing by.
ASIDES = (
    r"(?:so|but|and|well|ok|okay|however|also|basically|in short|in general|in other words|in fact|therefore"
    r"|btw|by the way|furthermore|moreover|importantly|remember|as a result|in addition"
    r"|additionally|finally),"
    r"|so|but|and|even(?= before)|(?:please )?(?:note|remember|recall|keep in mind|notice) that"
    r"|(?:in|for) this course,?"
    r"|(?:important )?(?:note|warning|tip|important|reminder|remember|tl;?dr|definition|key idea):"
)
SUPPOSITIONS = r"for (?:example|instance)|e\.g|suppose|imagine|say|assum\w+|would|might|maybe|perhaps|really"
# They open an example, whose numbers are made up.
EXAMPLES = r"for (?:example|instance)|examples?|suppose|imagine|let'?s say|assume|consider|scenario"
# What was done once is no fact about a term.
NARRATION = r"was|were|did|got|took|had|^note|^wait|^try|^notice|^look|^check|^be|^instead"
BEFORE_TOOLS = "use|using|with|set|setting|calls?|calling|larger|smaller|higher|lower|\\w+creasing|is|of"
DEGREES = _set("complex simple large small big larger smaller higher lower bad wrong real actual")
CASE_NOUNS = _set("dataset demo plot attempt")
PEOPLE = "member|employee|manager|student|user|people|staff|person|worker|hire|customer|client"
DENIALS = r"not|no|never|cannot|\w+n't"

# Before a colon, they say what kind of remark follows and name no term.
REMARKS = _set(
    """
    advantage analogy answer approach aside attribution author bonus caution caveat challenge comment con
    conclusion credit date definition description detail disadvantage downside edit example exception
    exercise explanation fact goal hint idea important input instruction intro introduction intuition issue
    key lesson link message method motivation name next note objective observation option optional outline
    output overview plan point pro problem purpose q a question reason recap reference remember
    reminder resource result rule scenario solution source status step strategy summary syntax takeaway task
    term terminology thing time tip title tldr todo topic update updated upside usage use warning way yes no
    difference trick discussion disclaimer
    """
)
# They are in no term's name.
FUNCTION_WORDS = COMMON_WORDS | _set(
    """
    above across actually again almost along already although always among another around basically below
    best better cannot certain different either else even ever every everyone everything few first following
    further generally good here however instead last later least less let like main maybe never new next
    called known nothing now often one ones otherwise per perhaps previous really second several simply since
    something sometimes still therefore thing things third three thus today two typically unless unlike upon
    using usually various via vs versus way well whether within without yet
    """
)
# They could be said of most terms, so they don't pick one out.
VAGUE_WORDS = """
    good bad better best great nice huge big useful important reasonable popular common simple simpler
    easy hard difficult powerful problem issue thing way lot bit really quite pretty often usually sometimes
    general generally typically choice idea tool option use used using help helps different similar like make
    get need want work works one example kind type case well actually basically always able take give know
    provide single meaningful particularly effective
    """
DETERMINERS = _set("a an the all each every its their your our some any you us")
AFTER_NOUNS = _set("is are was were of can will have has that which and or may should do")
ADVERBS = r"(?:(?:\w+ly|just|only|always|often|then|sometimes|first) )?"
MODALS = "can|will|must|should|may"
_OPINIONS = "bit|little|lot|good|bad|great|huge|big|nice|reasonable|better|best|same|poor|important"
DEFINING_VERBS = (
    rf"(?:is|are) (?:\w+ly |just )?(?:(?:an?|the)(?! (?:very |really |pretty )?(?:{_OPINIONS})\b)"
    r"|when|where|how|what|someone|any|one that|defined as"
    r"|used (?:for|to|as|when))|refers? to|means|denotes?|stands for|occurs? when|happens? when|measures"
    r"|are (?:\w+ ){0,2}\w+s (?:that|which|who|used)"
)
MEANING_COLUMNS = r"definition|description|meaning|purpose|function|what it (?:does|is|means|measures)"
ROLES = (
    "Manager|Lead|Leader|Team|Officer|Owner|Director|Chair|Treasurer|Secretary|Coordinator|Committee|Board"
    "|Supervisor|Administrator|Department|Council|President|Master|Engineer"
)

# Amounts.
TIME_UNITS = "second|minute|hour|day|week|month|year"
KINDS_OF_TIME = "business|working|calendar|continuous|consecutive|full|paid|unpaid"
MEASURES = "[KMGT]i?B|km|kg|cm|mm|mg|ml|°[CF]|miles|bytes|bits|characters|words|pages|metres|meters|degrees"
RULE_COLUMNS = r"max|min|days|hours|weeks|allowance|budget|price|fee|rate|code|port|number|year"
RULE_WORDS = (
    r"must|should|may|shall|needs?|requir\w+|within|at (?:least|most)|up to|(?:no )?more than|maximum|minimum"
    r"|limit\w*|default|per|eligible|entitled|allow\w*|lasts?|expected|typically|receives?|each|every|covers?"
)

# A word's first pair gives its opposite.
OPPOSITES = (
    "higher/lower|larger/smaller|bigger/smaller|faster/slower|longer/shorter|better/worse|more/less"
    "|more/fewer|easier/harder|stronger/weaker|closer/further apart|increase/decrease|increases/decreases"
    "|increase/reduce|increases/reduces|go up/go down|goes up/goes down|rises/falls"
)

# With these, a chat model's question or option can't be read without the passage or the other options.
LEANING_WORDS = (
    r"(?:the|this) (?:passage|text|excerpt|author)|passage \d+|of (?:the following|these|the above)|except"
    r"|both [a-d] and [a-d]"
)
