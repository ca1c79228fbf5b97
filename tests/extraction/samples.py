"""Short ways to write a parse, and to read a store."""


def conllu(*sentences):
    """Each token is `form/lemma/TAG/head/label`. An empty lemma is the form in lower case."""
    lines = []
    for sentence in sentences:
        for number, token in enumerate(sentence.split(), 1):
            form, lemma, tag, head, label = token.split("/")
            lines.append(f"{number}\t{form}\t{lemma or form.lower()}\t{tag}\t_\t_\t{head}\t{label}\t_\t_")
        lines.append("")
    return "\n".join(lines) + "\n"


def tuples(store, condition="link <> 'isa'"):
    return {tuple(row[:3]): row[3] for row in store.sql(f"FROM tuples WHERE {condition}").rows()}


def forward(store):
    """The dependency tuples without their inverses, as text."""
    return {" ".join(key): weight for key, weight in tuples(store, "link <> 'isa' AND link NOT LIKE '%-1'").items()}


def stated(store):
    return set(store.sql("SELECT hyponym, hypernym FROM isa").rows())
