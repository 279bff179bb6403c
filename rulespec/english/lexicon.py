"""The words whose behaviour cannot be told from their spelling."""

from __future__ import annotations


def _set(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _pairs(text: str) -> dict[str, str]:
    return {pair.split(":")[0]: pair.split(":")[1] for pair in text.split()}


PLURALS = _pairs(
    """die:dice mouse:mice louse:lice goose:geese foot:feet tooth:teeth child:children
    person:people man:men woman:women ox:oxen leaf:leaves loaf:loaves half:halves calf:calves
    elf:elves shelf:shelves wolf:wolves thief:thieves knife:knives life:lives wife:wives
    dwarf:dwarves scarf:scarves sheaf:sheaves hoof:hooves hero:heroes potato:potatoes
    tomato:tomatoes echo:echoes torpedo:torpedoes volcano:volcanoes domino:dominoes
    cargo:cargoes cactus:cacti fungus:fungi crisis:crises oasis:oases axis:axes vertex:vertices
    matrix:matrices criterion:criteria larva:larvae quiz:quizzes monarch:monarchs epoch:epochs
    tech:techs mech:mechs henchman:henchmen craftsman:craftsmen fisherman:fishermen
    nobleman:noblemen swordsman:swordsmen spearman:spearmen horseman:horsemen
    werewolf:werewolves cache:caches niche:niches go:goes basis:bases"""
)
MASS = _set(
    """food litter money cash gold silver copper iron steel wood lumber timber stone clay coal
    ore oil grain wheat corn rice wool cloth silk cotton water milk wine meat bread honey salt
    sugar catnip energy mana health damage luck fame glory prestige influence affection
    knowledge science faith culture ammo ammunition fuel loot equipment furniture business
    upkeep sand glass leather produce rent stamina experience progress research income
    information coffee tea garbage electricity uranium"""
)
UNCHANGED = _set("sheep fish deer cattle salmon bison moose aircraft spacecraft series species")
SINGULAR_IN_S = _set("bonus bus gas lens atlas canvas status virus octopus circus chaos series")
SINGULAR_IN_IE = _set("cookie zombie movie pixie brownie prairie genie goalie rookie")
PROPER = _set("monday tuesday wednesday thursday friday saturday sunday")
AFTER_A_NOUN = _set(
    """of in on at to for from with per by that who which where whose next beside among between
    under behind placed owned given asked taken left today each open ahead matching touching"""
)
ADJECTIVES = _set(
    """red orange yellow green blue purple pink brown black white grey gray violet navy teal
    cyan magenta light dark small medium large big little wild neutral plain unpaid moved
    chosen old new other first second last ahead nearby remaining free main basic extra
    short fresh kept spare"""
)
CONTAINERS = _set(
    "room box bag hand house building city town region area zone row column bank pot slot"
)
"""Nouns that things lie in. They lie on anything else."""

MODALS = _set("can cannot may must will would should could")
AUXILIARIES = _set("is are was were has have does do did")
PAST = _pairs(
    """chose:choose threw:throw won:win lost:lose took:take drew:draw paid:pay led:lead made:make
    bought:buy sold:sell built:build went:go rolled:roll passed:pass played:play moved:move
    folded:fold scored:score"""
)
PARTICIPLES = _set(
    "won lost been taken drawn paid led made bought sold built gone thrown bid bet seen chosen"
)
DOUBLING = _set("begin forget equip admit commit travel cancel control patrol transfer")
KINDS_OF_MOVE = _set("action actions phase move step turn round menu")
VERBS = _set(
    """accept accuse acquire activate add adopt advance allow announce answer apply arrange arrive
    ask assign attack auction award bake bank bargain beat begin belong bet bid block bluff borrow
    bounce break breed bribe bring build burn bury buy call cancel capture carry cast catch
    challenge change charge chase check choose claim clean clear climb close collect combine come
    compare complete consider contain continue control convert cook copy count cover craft cross
    cut deal decide declare decline defend deliver deploy destroy develop dig discard discover do
    donate double draft draw drink drive drop earn eat empty end enter equip escape exchange
    exhaust exist expand explore feed fetch fight fill find finish fire fit flee flip fly fold
    follow gain gather get give go grab grow guess hand harvest heal help hide hint hire hit hold
    hunt ignore improve inspect invest join jump keep kill knock land launch lay lead learn leave
    lend let lie lift linger load lock look lose lower make manage mark match meet meld mine miss
    mortgage move name nap need occupy offer open owe own pass pay peek pick place plant play pour
    predict prefer prepare produce promote propose pull purchase push put raid raise reach read
    rearrange recall receive record recover recruit redeem redraw reduce refill refresh refuse
    release remain remove renew repair repay repeat replace replenish reroll rescue reserve reset
    reshuffle resign resolve rest restock retreat return reveal ride rob roll rotate run sacrifice
    sail save say score scout search seat see select sell send serve set settle share shelter shift
    ship shoot show shuffle sit skip sleep slide sow spend spin split spread stack stand start stay
    steal step stock stop store summon surrender swap switch take tap teach tell throw touch trade
    train transfer travel treat try turn unload unlock upgrade use visit vote wait waive walk want
    win withdraw work write yield"""
)
SURFACES = _set(
    "board table mat track site lock space grid tile cell square map route path plate tray"
)
"""Places that things lie on. They lie in any other."""
PLURAL_PLACES = _set("stores woods stables barracks docks mines ruins spots slots")
"""Plurals that name a place and not the things in it."""
DEGREES = _set("already just not never well half being still once twice")
"""Words before a participle that are no noun: "well fed"."""
PREPOSITIONS = _set("of in on at to for from with by against")
DETERMINERS = _set(
    """a an the this that these those each every any no your their its one some all another half
    what it them you"""
)
WHEREABOUTS = _set("in on at next beside among between under behind from with touching")
"""Words after a noun that say where it is, and stay the same for one or many."""
NO_ARTICLE = _set("today tomorrow yesterday trump trumps")
ONLY_PLURAL = _set("goods means winnings savings belongings spoils riches clothes")
POSITIONS = _set("space square position location")
"""Tracks that say where a player is."""
WAY_TO = _pairs("land:on arrive:at stop:at go:to move:to travel:to jump:to sail:to walk:to fly:to")
"""Verbs that need a preposition before the place that they lead to."""
NO_AGENTS = _set(
    """silver copper clever tender bitter former latter higher bigger larger smaller longer shorter
    faster slower stronger weaker richer poorer closer indoor outdoor senior junior interior
    exterior superior inferior undercover underwater together sinister proper leather"""
)
ROLES = _set("spy boss king queen hero monster wolf zombie ghost thief joker")
SUMS = _set(
    "money amount price cost fee fine toll tax rent debt bid bet stake ante reward income wage"
)
POINTING = _set("current active next previous chosen")
"""Names for a track that need the noun of what it holds: "the current player"."""
NO_NOUNS = _set("over under between behind beyond above below here there via")
DONE_TO_A_PLAYER = frozenset(
    {"knock out", "kick out", "throw out", "vote out", "wipe out", "lock up", "pay off"}
)
"""Verbs of two words that need an object, as "drop out" does not."""
TEAMS = _set("team side faction")
"""Tracks that say what a player has joined."""
VERB_FOR = _pairs(
    """move:make throw:make roll:make bid:make guess:make attempt:make
    turn:take step:take action:take"""
)
"""What one does with a pass of a loop. Any other is played."""
SUBJECTS = _set("there they player nobody everyone nothing today trump")
BUNCHES = _set("hand pile deck stack heap row bag chest supply pool stock collection")
"""Places that can be "a hand of cards"."""
PILES = _set("stack pile deck heap")
