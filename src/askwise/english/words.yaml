# What the lexical understander knows of English. Nothing here belongs to one domain.
# Lists are split at commas, and go through the same tokeniser as users' text.

spellings:  # each word of a list is read as the key
  centre: center
  theater: theatre
  theaters: theatres
  harbor: harbour
  neighborhood: neighbourhood
  barbecue: barbeque, bbq
  dollar: dollars, buck, bucks, usd
  pound: pounds, quid, gbp
  euro: euros, eur
  tomorrow: tmrw, tmr, tmw, tomoz, tomoro, tomorow, tommorow, tommorrow
  weekend: wkend, wknd
  afternoon: arvo
  morning: forenoon
  girlfriend: gf
  boyfriend: bf
  today: tdy
  tonight: tonite, 2nite
  tickets: tix
  please: pls, plz
  you: u
  mhm: mhmm, mmhmm
  what: wat
  until: till, til
  through: thru
  next: nxt
  except: xcept
  after: aftr
  before: befor, bfore
  earlier: earlyer, erlier
  wednesday: wendsday, wensday
  christmas: xmas
  "yes": 👍

fillers: >-
  a, an, the, i, im, id, ill, ive, me, my, we, were, wed, well, weve, us, our, you, your, youre, youve, it, its, that,
  thats, this, these, those, they, them, their, there, theres, here, hows, is, are, am, was, be, been, being, do, does, did,
  have, has, had, got, get, will, would, could, can, should, shall, must, might, to, of, in, on, at, for, with, by, from,
  about, as, into, up, near, around, over, and, or, but, so, if, then, than, also, too, just, really, actually, maybe,
  perhaps, only, very, quite, some, something, somewhere, like, want, wanna, need, prefer, rather, please, lets, let,
  make, say, said, mean, meant, instead, change, go, try, oh, uh, um, er, hmm, ah, sorry, wait, no, not, yes, ok, okay,
  fine, good, great, nice, works, sounds, suits, what, whats, which, where, wheres, when, whens, who, how, kind, type,
  sort, any, all, more, other, another, same, best, now, again, guess, think, thanks, possible, ideally, he, she, him, her

phrases:  # beside those for yes and no, which are in answers.yaml
  thanks: >-
    thanks, thank you, thank, thankyou, thx, ty, tysm, ta, cheers, appreciate, appreciated, much obliged, nice one,
    big help, helpful, lifesaver, grateful
  bye: >-
    bye, goodbye, good bye, good by, see you, see ya, cya, cheerio, farewell, good night, take care, gotta go, have to go,
    have a nice day, have a good, thats all, that is all, thatll be all, that will be all, nothing else, im done,
    thats everything, that is everything, all set, all done, nothing more,
    signing off, so long, ttyl, hang up, catch you later, call back, call you back, get back to you, talk later
  "bye alone": quit, exit, stop, done, ciao
  hello: hello, hi, hey, good morning, good afternoon, good evening, howdy
  seek: looking for, look for, find, searching for, i need, i want, we need, we want, would like, id like, recommend, suggest
  status: is it booked, is that booked, am i booked, are we booked, is it cancelled, did it work, did that work, did it go through
  move: reschedule, rebook, rearrange, postpone
  cancel: cancel, call it off, call off
  wait: >-
    wait, hold on, hang on, hold the line, bear with me, one moment, a moment, one sec, a sec, one second, a second,
    one minute, a minute, let me ask, let me check, let me see, let me think, let me look, be right back, brb
  browse: >-
    whats on, what is on, what else is on, whats playing, what is playing, whats showing, what is showing, what is there,
    whats there, whats available, what is available, what do you have, what have you got, what there is
  restart: start over, start again, restart, reset, begin again, from the beginning, from scratch, start from the top, new search
  another: >-
    anything else, something else, somewhere else, anywhere else, what else, another, any other, any others, different one,
    show me more, show more, name more, more options, other ones, the others, the other, the rest,
    other options, alternative, alternatives, next one, next option
  "another alone": more, more please, next, others, any more
  instead: how about, what about, how bout
  repeat: >-
    repeat, say that again, say again, come again, pardon, huh, eh, what do you mean, dont understand, didnt understand,
    do not understand, dont get it, didnt catch, dont follow, lost me, rephrase, confused, one more time, not sure,
    no idea, no sense, whats the difference, dont know, do not know
  "repeat alone": what, again
  human: human, real person, operator, speak to someone, talk to someone, a representative
  help: >-
    help, options, choices, what can you do, what can i, are there, do you have,
    do you offer, are available, list
  skip: never mind, nevermind, forget it, forget that, leave it, keep it as, as it was, stick with what, skip
  book: >-
    book, booking, booked, reserve, reserved, reservation, buy, purchase, order, take it, take them, take that,
    lock it in, sign us up, sign me up, set it up
  any: >-
    any, anything, anythings, anywhere, anywheres, whatevers, anytime, anyone, whatever, whichever, wherever, whenever, either, idc, dont care,
    do not care, doesnt care, dont really care, care less, dont mind, do not mind, dont really mind, doesnt matter,
    does not matter, dont matter, doesnt really matter, no matter, no preference, no preferences, no particular,
    have a preference, nothing in particular, nothing specific, not fussed, not fussy, not bothered, not picky,
    not important, isnt important, unimportant, irrelevant, not an issue, isnt an issue, no object, no difference,
    no strong, no opinion, you pick, you can pick, you choose, you can choose, you decide, your choice, your call,
    up to you, that to you, it to you, surprise me, im easy, were easy, flexible, all the same, dont worry,
    dealers choice, dont need, do not need, no need, no limit, forget the, drop the, not needed, not required, not necessary, optional
  not: >-
    not, dont want, do not want, dont like, do not like, dont fancy, didnt say, did not say, never said, isnt, wasnt,
    instead of, rather than, without, hate, hates, avoid, cant do, cannot do, cant make, nor, non, nothing, less,
    allergic, outside, out of, away from, never, dont, doesnt, cant, cannot, wont, arent, dislike, dislikes,
    sick of, tired of
  except: except, but not, anything but, anywhere but, other than, apart from, besides, as long as its not
  idle: >-  # whose words are neither values nor negations
    im free, i am free, were free, we are free, feel free, next time, why not, cant wait, wont stop, no problem,
    no worries, if not, if any, not only, not bad

ranges:  # words before or after a value that make it a bound
  before:
    moments:
      ">": after, later than, past
      ">=": not until, no sooner than, on or after, at or after, as early as, since, anytime from, any time from
      "<": before, earlier than, sooner than, prior to
      "<=": by, up to and including, on or before, at or before, as late as, up until, anytime until, any time until
    amounts:
      ">": more than, over, above, greater than, higher than, bigger than, larger than, newer than, better than, exceed, exceeds, exceeding, surpass, surpasses, surpassing, in excess of, upwards of, beyond, longer than
      ">=": at least, minimum, minimum of, min, at the least, at the very least, equal to or more than, more than or equal to, greater than or equal to
      "<": under, below, less than, fewer than, cheaper than, lower than, smaller than, older than, shorter than
      "<=": at most, up to, max, maximum, maximum of, within, budget is, budget of, at the most, at the very most, max of, equal to or less than, less than or equal to
  after:
    moments:
      ">=": or later, or after, onwards, onward, at the earliest, and onwards, and beyond
      "<=": or earlier, or before, or sooner, at the latest, and earlier, at the very latest
    amounts:
      ">=": or more, or above, or higher, or greater, or bigger, or larger, or better, or newer, or over, and up, and above, and over, and higher, and upwards, or up, or longer, minimum, at least, at the least, "+"
      "<=": or less, or fewer, or under, or below, or lower, or smaller, or cheaper, or older, max, maximum, at most, at the most, tops, and under, and below, and less, and lower, or shorter

references:
  places: >-  # A role is a place if its name, its label or one of its cues has such a word.
    place, location, city, town, village, area, district, neighborhood, region, venue, theater, cinema, branch, campus,
    origin, destination, where
  # Beside these, "there" is no place to look in.
  before no place: >-
    is, are, was, were, isn.?t, aren.?t, what.?s, will, would, could, might, be, hi, hello, hey, you, still, anyone,
    anybody, get, getting, out
  after no place: is, are, was, were, isn.?t, aren.?t, will, would, must, might, may, should, seems, has, have, you
  zones: >-  # before "time"
    eastern, central, mountain, pacific, atlantic, alaska, hawaii, east coast, west coast, greenwich mean, british,
    central european, european, local, uk, us, london, paris, berlin, new york, chicago, california, india, tokyo, sydney
  zone letters: utc, gmt, est, edt, cst, cdt, mst, mdt, pst, pdt, bst, cet, cest, eet, ist, jst, aest, aedt
  zones after a time: eastern, central, mountain, pacific, et, ct, mt, pt

numbers: >-  # for putting slips right
  three, four, five, seven, eight, nine, eleven, twelve, fifteen, twenty, thirty, first, second, third, fourth, fifth,
  sixth, seventh, eighth, ninth, tenth, eleventh, twelfth, thirteenth, fourteenth, fifteenth, sixteenth, seventeenth,
  eighteenth, nineteenth, twentieth, thirtieth

questions: what, whats, which, where, wheres, whereabouts, when, whens, who, whos, how, hows, tell, know, remind, give

# Words for a slot whose name, or else whose label, has one of the words before the colon.
cues:
  phone, telephone, tel, mobile: phone, telephone, phone number, number, call, ring, contact
  address, addr, street: address, street, where, located, directions
  postcode, zip, zipcode, postal: postcode, zip, zip code, postal code
  bedrooms, beds: bed, bedroom
  bathrooms, baths: bath, bathroom
  price, pricerange, cost, fee, fare, rent: price, cost, how much, how expensive, altogether, in all, in total, fee, pay, spend, charge, budget, money, price range
  area, district, neighborhood, region, part: area, part, side, district, neighborhood, region, part of town, whereabouts, where, distance
  city, town, location: city, town, in
  food, cuisine: food, cuisine, serve, eat
  time, starttime, slot: time, when, start, begin, showtime, at, around
  date, day, weekday: date, day, the, on
  people, numberofpeople, guests, party, persons, size, seats, tickets, passengers, travelers, travellers, riders: people, person, guests, party, tickets, seats, adults, of us, group, headcount, total, for
  name, title: name, called
  theater, cinema, venue: theater, cinema, venue, where
  movie, moviename, film: movie, film
  stars, rating: star, rating, rated, "*"
  type, kind, category: type, kind, category
  internet, wifi: internet, wifi
  website, url, link: website, url, link
  hours, openhours: open, opening, hours, when
  chain, brand, company: chain, brand, company, franchise, owns, runs, operates
  format: format, version, screen, projection
  amount: how much, dollar, pound, euro
  checkin, arriving: >-
    from, between, check in, checking in, arrive, arrival, start, begin, first night, get in, get there, fly in,
    coming, show up, land, onwards
  checkout, leaving: >-
    to, "-", and, until, through, check out, checking out, leave, depart, departure, end, last night, last day, home, back,
    out, outta, off, return
  dropoff, return: until, return, back
  origin, departure, from: from, leaving, departing
  destination, to: to, going, arriving, land, reach

# Other words for a value, used if a domain has the value and does not have the word.
values:
  cheap: inexpensive, cheaper, cheapest, low cost, low priced, affordable
  inexpensive: cheap, low cost, budget friendly
  moderate: economical, mid range, mid priced, medium priced, reasonably priced, average priced
  expensive: upscale, pricey, high end, upmarket, luxury
  centre: central, downtown, city centre, town centre, middle of town
  downtown: city centre, town centre, centre, central, middle of town
  north: northern
  south: southern
  east: eastern
  west: western
  today: tonight, this evening, this afternoon
  s: small
  m: medium
  l: large
  xl: extra large
  vegetarian: veggie
  lodging: accommodation, place to stay, somewhere to stay, somewhere to sleep
  compact: small
  standard: mid size, medium sized, intermediate
  full size: large
  music: concert, gig
  sports: game, match, sporting
  comedy: funny, comic
  horror: scary
  thriller: suspense
  sci fi: science fiction, scifi
  animation: animated, cartoon
  romance: romantic, love story
  documentary: non fiction
  biography: biopic, biographical, life history
  dermatologist: skin doctor, skin specialist
  ophthalmologist: eye doctor, eye specialist
  ent specialist: ear doctor
  general practitioner: gp, family doctor
  new york: nyc, ny, new york city
  los angeles: la, lax
  san francisco: sf, sfo, san fran, frisco
  san diego: sd
  philadelphia: philly
  chicago: chi town
  atlanta: atl
  las vegas: vegas
  washington d.c.: dc
  mexico city: cdmx, ciudad de mexico
  kuala lumpur: kl
  rio de janeiro: rio
  delhi: new delhi
  new delhi: delhi
  hong kong: hk
  united states: usa
  united kingdom: uk
