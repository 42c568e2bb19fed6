"""The words and two-word phrases behind the lexical cues. The paper names the cues; the lists are ours."""

_LISTS = {
    "discourse": """however, therefore, because, although, though, but, thus, hence, meanwhile, nevertheless,
        consequently, whereas, despite, instead, otherwise, yet, unless, since, so that, due to, as such""",
    "attribution": """according to, said, says, reported, reports, reportedly, announced, claims, claimed, stated,
        told, sources, study, studies, research, researchers, experts, scientists, officials, cited, warns, admits""",
    "elaboration": """for example, for instance, such as, including, specifically, namely, in particular, in addition,
        moreover, furthermore, also, additionally, that is, which means, meaning, other words, in detail""",
    "sensational": """shocking, bombshell, exposed, secret, secretly, miracle, unbelievable, outrageous, scandal,
        cover up, coverup, deadly, terrifying, horrific, insane, leaked, banned, censored, explosive, genocide,
        poison, evil, hidden, the truth, mind blowing, catastrophic, sinister""",
    "support": """agree, agreed, true, confirmed, confirms, correct, exactly, indeed, yes, proven, proves, proof,
        verified, that's right, well said, spot on""",
    "deny": """false, fake, hoax, lie, lies, lying, untrue, debunked, myth, wrong, nonsense, misleading, denies,
        denied, baseless, bogus, not true, no evidence, scam, incorrect""",
    "query": """why, how come, is this, is it, is that, are you, wonder, wondering, any evidence, any source,
        anyone know, what if, who says, can someone""",
    "comment": """i think, i feel, i guess, i believe, i hope, i mean, imo, imho, my opinion, personally, lol, lmao,
        haha, wow, interesting, honestly, tbh""",
    "urgency": """urgent, urgently, now, immediately, breaking, alert, warning, emergency, hurry, asap, quick,
        quickly, beware, attention, act fast, too late, last chance, just in""",
    "modality": """must, should, shall, will, would, could, might, may, can, cannot, can't, won't, shouldn't, ought,
        need to, have to, has to""",
    "group_pronouns": "we, us, our, ours, ourselves, we're, we've, we'll, they, them, their, theirs, they're, y'all",
    "social_comparison": """everyone, everybody, nobody, no one, most people, many people, other people, others,
        majority, millions, compared to, unlike, than us, than you, like you, the rest, sheep, sheeple""",
    "certainty": """definitely, certainly, absolutely, always, never, undoubtedly, clearly, obviously, guaranteed,
        surely, totally, completely, fact, facts, undeniable, no doubt, for sure, without question""",
    "instructions": """click here, share this, please share, pass it, forward this, retweet, read this, watch this,
        wake up, sign the, spread the, join us, do not, make sure, you must, you should, you need, avoid, refuse,
        stay home, look up, your research""",
}

LEXICAL_CUES = tuple(_LISTS)
CUE_OF_PHRASE = {" ".join(phrase.split()): cue for cue, phrases in _LISTS.items() for phrase in phrases.split(",")}

DIRECTIVE_VERBS = (
    "wake", "join", "stop", "share", "resist", "stay", "save", "fight", "boycott", "get", "wear", "say", "justsay",
    "stand", "take", "donot", "dont", "open", "reopen", "arrest", "fire", "vote", "ban", "protect", "expose",
)  # fmt: skip
