"""The rubric: what each check asks, and its version, which changes whenever verdicts can."""

RUBRIC = "2"

PASSES_WHEN = {
    "C1": "A cited statement follows from what it cites, qualifiers included. An uncited one is neither refuted by "
    "the sources nor a new claim about the topic. Analogies, signposts and an example's invented people and numbers "
    "are not claims; its rules and arithmetic are.",
    "C2": "Sentences are short and direct, words are everyday ones, there are no idioms, and nothing is assumed.",
    "C3": "Every necessary technical term is explained in plain words at first use.",
    "C4": "The lesson says what the topic is, why it matters and how it works, with the basic flow in order.",
    "C5": "One specific case is worked from its start to its result.",
    "C6": "The learner could explain it back with no outside help.",
}
