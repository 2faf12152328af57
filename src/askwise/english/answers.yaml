# The words for yes and no, for chats, Confirmers and logs alike. Lists are split at commas, and have no apostrophes.

bare:  # These mean nothing else, while "right", "good" and "negative" may be the values of a concept.
  "yes": yes, yeah, yep
  "no": no, nope

phrases:  # Those that are "alone" count only as a clause of their own.
  "yes": >-
    yes, yeah, yea, ya, yah, yep, yup, aye, uh huh, mhm, mhmm, mmhmm, correct, thats right, that is right,
    quite right, sounds right, exactly, indeed, absolutely, definitely, certainly, of course, spot on, you got it,
    thats it, thats the one, bingo, affirmative, confirmed, i confirm, go ahead, please do, do it, thats what i said,
    you bet, thats all correct, that is all correct, thats all right, thats all good, thats all fine
  "yes alone": y, right, sure, true, it is
  ok: >-
    ok, okay, alright, all right, fine, good, great, perfect, lovely, sounds good, that works, cool, excellent,
    brilliant, awesome, wonderful, just what i, just what we, exactly what i, exactly what we
  "no": >-
    no, nope, nah, naw, wrong, incorrect, negative, not right, not correct, isnt right, isnt correct, not quite, not it,
    not really, not that, not what, isnt what, afraid not, definitely not, absolutely not, certainly not, of course not,
    not exactly, not at all, misheard, misunderstood, mixed up, never said, didnt say, way off, mistake, no good,
    not good, not ok, not okay, dont book, do not book, dont do it, do not do it, dont want it, dont want that, keep it,
    not yet, neither, none of those, none of them, none of these
  "no alone": n, uh uh, it isnt, it is not

acknowledging: ok, okay, alright  # These may only open a turn, as in "ok, how much is it?".
recognising: got it, mm hmm, thats me, that is me, that is it, that is the one  # A yes that is no consent to book.
denying: not, isnt  # Wherever one of these stands, the text is no yes.
harmless: no problem, no worries, why not, not bad  # Their "no" denies nothing.
unsure: not sure, no idea  # These and what follows them are no answer.

beside: >-  # An answer may have these words around it, and still be nothing but an answer.
  it, its, is, im, thats, that, the, my, me, name, number, address, email, code, please, thanks, thank, you, uh, um, mm,
  hmm, oh, sir, maam, sounds, looks, all, one, very, much, quite

approving: >-  # A consent needs one of these, or a phrase for yes, ok or book.
  right, sure, true, work, suit, suitable, confirm, agree, approve, accept, proceed, continue, accurate, ideal, fantastic,
  terrific, super, superb, amazing, nice, happy, satisfied, deal, precisely, go, nailed, sounds, totally, y, k
