# How the simulated user puts things, beside a role's own `user_says` and `user_asks`. The learned understander trains on these.
format: 1
says:
  default:
    - "The {label} should be {value}."
    - "I want {value} for the {label}."
    - "For the {label}, {value} please."
    - "{value} as the {label}."
    - "My {label} is {value}."
    - "Make the {label} {value}."
    - "Could the {label} be {value}?"
    - "I am looking for {label} {value}."
answers:
  default: ["{value}", "{value}, please.", "Make it {value}.", "I would like {value}.", "Let's say {value}.", "How about {value}?", "It is {value}."]
any:
  default: ["Any {label} is fine.", "I don't mind about the {label}.", "The {label} does not matter.", "No preference for the {label}.", "Any.", "I don't care.", "It doesn't matter.", "Whatever.", "No preference."]
asks:
  default: ["What is the {label}?", "Which {label} is it?", "Can you tell me the {label}?", "And the {label}?", "I would like to know the {label}.", "Could I have the {label}?"]
browses:
  default: ["What are the options for the {label}?", "What choices do I have for the {label}?", "What is there?"]
picks:
  default: ["The {value} one.", "The {value} one, please.", "I'll take the {value}.", "The {value} one sounds good."]
acts:
  another: ["What else is there?", "Are there any others?", "Show me something else."]
  skip: ["Never mind."]
  cancel: ["I would like to cancel my booking.", "Please cancel my reservation."]
  move: ["I need to move my booking.", "Can I reschedule?"]
  hello: ["Hello."]
  restart: ["Let us start again."]
  book: ["I would like to book, please.", "Please book it.", "Can you make a reservation?", "I want to make a booking."]
  "yes": ["Yes.", "That's right.", "Correct.", "Yeah.", "Yes, please."]
  "no": ["No.", "That's wrong.", "Nope.", "No, that is not right."]
  thanks: ["Thank you.", "Thanks.", "Great, thanks.", "Thank you very much."]
  bye: ["Goodbye.", "Bye.", "That's all."]
  unsure: ["I am not sure what you mean.", "Pardon?", "Could you repeat that?"]
