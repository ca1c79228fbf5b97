import pytest

import dsmstore
from dsmstore.ingestion import tallies
from tests.extraction.samples import conllu, stated

# Each sentence, with its pairs as "hyponym, hyponym < hypernym; ...".
ENGLISH = {
    "We saw animals such as dogs, cats and horses.": "dog, cat, horse < animal",
    "Such birds as eagles, hawks, or owls hunt.": "eagle, hawk, owl < bird",
    "They sell tools, including hammers and saws.": "hammer, saw < tool",
    "She eats fruits, especially apples.": "apple < fruit",
    "They sell metals (e.g., iron and copper).": "iron, copper < metal",
    "He fixes cars, trucks and other vehicles.": "car, truck < vehicle",
    "Bring a knife or another weapon.": "knife < weapon",
    "A poodle is a kind of dog.": "poodle < dog",
    "Whales are mammals.": "whale < mammal",
    "Swimming is a sport.": "swimming < sport",
    "The lion (Panthera leo) is a large, wild cat.": "lion < cat",
    "Aspirin, a drug, thins the blood.": "aspirin < drug",
    "Symptoms of flu may include fever and cough.": "fever, cough < symptom",
    "They grow vegetables like carrots.": "carrot < vegetable",
    "In countries like Peru, it rains.": "peru < country",
    "Take nutrients such as vitamin D.": "vitamin d < nutrient",
    "They use scans such as magnetic resonance imaging.": "magnetic resonance imaging < scan",
    "In Europe, Wales is a country.": "wales < country",
    "We saw acts like AC/DC and Rage Against the Machine.": "ac/dc, rage against the machine < act",
    "They sell tea, fruits such as figs, and bread.": "fig < fruit",
    "Ada Lovelace was a mathematician and writer.": "ada lovelace < mathematician; ada lovelace < writer",
    "We heard composers such as Ludwig van Beethoven.": "ludwig van beethoven < composer",
    "John F. Kennedy was a president.": "john f. kennedy < president",
    '"Born to Run" is a song.': "born to run < song",
    'They played songs such as "Help Me," "Blue," and "River".': "help me, blue, river < song",
    "We saw bands like Fall Out Boy.": "fall out boy < band",
    "Rocky is a sports film.": "rocky < film",
    "Romeo and Juliet is a play.": "romeo and juliet < play",
    "Artie Shaw (born May 23, 1910), was a musician.": "artie shaw < musician",
    "The Bank of England, in London, is a bank.": "bank of england < bank",
    "They have symptoms such as loss of appetite and fever.": "loss of appetite, fever < symptom",
    "They treat diseases such as Alzheimer's disease.": "alzheimer's disease < disease",
    "Avoid risk factors such as obesity.": "obesity < risk factor",
    "We studied proteins such as actin/myosin and keratin.": "actin, myosin, keratin < protein",
    "They use languages such as C++ and Go.": "c++, go < language",
    "Plasma is the liquid in blood.": "plasma < liquid",
    "A young dog is called a puppy.": "puppy < dog",
    "A person who plays the violin is called a violinist.": "violinist < person",
    "Cells make a protein called keratin.": "keratin < protein",
    "They drain a fluid known as lymph.": "lymph < fluid",
    "We tested three metals (iron, tin and zinc).": "iron, tin, zinc < metal",
    "It has two stages: Miocene and Pliocene.": "miocene, pliocene < stage",
    "She was born in Trani, a city in Italy.": "trani < city",
    "They took aspirin (a drug) daily.": "aspirin < drug",
    "She played with drummer Colin Bailey.": "colin bailey < drummer",
    "It lives in reptiles such as snakes and mammals such as bats.": "snake < reptile; bat < mammal",
    "Cartilage is a tough, flexible tissue that bends.": "cartilage < tissue",
    "Encephalitis is inflammation of the brain.": "encephalitis < inflammation",
    "Night Beat is a 1996 live album.": "night beat < album",
    "If you have a stent or other devices, tell us.": "stent < device",
    "Monday is a day of the week.": "monday < day",
    "A wife is a married woman.": "wife < woman",
    "Components such as resistors and capacitors fail.": "resistor, capacitor < component",
    "An integer is a number.": "integer < number",
    "Type 2 diabetes is a disease.": "type 2 diabetes < disease",
    "A noun is a word.": "noun < word",
    "A word is a unit.": "word < unit",
    "U2 is an Irish rock band.": "u2 < band",
    "A barn is a building.": "barn < building",
    "A leek is a vegetable that grows in winter.": "leek < vegetable",
    "A hearing aid is a device.": "hearing aid < device",
    "Socks are clothes.": "sock < clothes",
    "Common symptoms are headaches and chills.": "headache, chill < symptom",
    "Common pets are cats, dogs and mice.": "cat, dog, mouse < pet",
    "The main crops of the valley are wheat, barley and oats.": "wheat, barley, oat < crop",
    # Negated, hypothetical, doubted and asked.
    "A whale is not a fish.": "",
    "No bat is a bird.": "",
    "We never saw reptiles such as snakes.": "",
    "It is not true that a spider is an insect.": "",
    "If a tomato is a vegetable, we will eat it.": "",
    "A virus is an organism if it lives.": "",
    "Pluto might be a planet.": "",
    "Suppose Pluto is a planet.": "",
    "Some people think Pluto is a planet.": "",
    "Pluto is a planet?": "",
    # The verb "like".
    "Cats like fish.": "",
    "Most children like apples and pears.": "",
    "We know that dogs like bones.": "",
    "Dogs like bones and cats like fish.": "",
    "Dogs eat meat and cats like fish.": "",
    "When it is hot, dogs like water.": "",
    # Readings that are wrong, or in doubt.
    "Doctors are using new drugs.": "",
    "They study diseases of plants such as rust.": "",
    "Avoid things that hurt your lungs, such as dust.": "",
    "A lion, a tiger and a bear came.": "",
    "The lions are cats, hunters and climbers.": "",
    "Young lions are cats, hunters and climbers.": "",
    "Students are children, teenagers or adults.": "",
    "The main predators are lions.": "",
    "They have symptoms such as a decrease in weight.": "",
    "The capital of France is a city.": "",
    "Her brother is a doctor.": "",
    "They have symptoms such as loss of a limb.": "",
    "They have symptoms such as ear/sinus infections.": "sinus infection < symptom",
    "We used primers (Roche, Basel, Switzerland).": "",
    "A critic called the album a triumph.": "",
    "Lions are hunters, carnivores and climbers.": "",
    "Chivalric romances are stories, poems or songs.": "",
    "Many warlords are officers, chiefs or bosses.": "",
    "Grass is green.": "",
    "In a storm, a ship sinks.": "",
    "A dog is called a hound.": "",
    "They liked the song Lennon wrote.": "",
    "It is wrong to say that a whale is a fish.": "",
    'We sang "Love Is a Battlefield" there.': "",
}
ITALIAN = {
    "Vediamo animali come cani, gatti e cavalli.": "cane, gatto, cavallo < animale",
    "Il leone è un mammifero africano.": "leone < mammifero",
    "Vende rose, tulipani e altri fiori.": "rosa, tulipano < fiore",
    "Suona strumenti, tra cui il violino.": "violino < strumento",
    "L'aquila è un tipo di uccello.": "aquila < uccello",
    "La balena non è un pesce.": "",
    "Se il pomodoro è un frutto, lo mangio.": "",
}
FRENCH = {
    "Il élève des animaux tels que les chiens, les chats et les chevaux.": "chien, chat, cheval < animal",
    "Le lion est un grand mammifère carnivore.": "lion < mammifère",
    "L'or est un métal.": "or < métal",
    "Une éolienne est une machine qui tourne.": "éolienne < machine",
    "Le caniche est une race de chien.": "caniche < chien",
    "Il vend des pommes de terre, des carottes et d'autres légumes.": "pomme de terre, carotte < légume",
    "Il visite des pays comme la Pologne.": "pologne < pays",
    "Il vend des instruments, notamment la guitare électrique.": "guitare électrique < instrument",
    "La baleine n'est pas un poisson.": "",
    "Il utilise les plantes comme aliment.": "",
}
SPANISH = {
    "Vemos animales como perros, gatos y caballos.": "perro, gato, caballo < animal",
    "El león es un mamífero africano.": "león < mamífero",
    "Vende rosas, tulipanes y otras flores.": "rosa, tulipán < flor",
    "El caniche es un tipo de perro.": "caniche < perro",
    "Visitó varias ciudades, entre ellas Buenos Aires.": "buenos aires < ciudad",
    "La ballena no es un pez.": "",
    "Utiliza las plantas como alimento.": "",
}
GERMAN = {
    "Wir sehen Tiere wie Hunde, Katzen und Pferde.": "hund, katze, pferd < tier",
    "Der Löwe ist ein großes Säugetier.": "löwe < säugetier",
    "Er verkauft Rosen, Tulpen und andere Blumen.": "rose, tulpe < blume",
    "Bob Dylan ist ein amerikanischer Sänger.": "bob dylan < sänger",
    "Sie nutzen Metalle wie z. B. Eisen und Kupfer.": "eisen, kupfer < metall",
    "Eine Geige ist ein Streichinstrument mit vier Saiten.": "geige < streichinstrument",
    "Der Wal ist kein Fisch.": "",
    "Er hatte den Plan, ein Haus zu bauen.": "",
}
CASES = {"en": ENGLISH, "it": ITALIAN, "fr": FRENCH, "es": SPANISH, "de": GERMAN}


def pairs_in(text):
    statements = (statement.split(" < ") for statement in text.split("; ") if statement)
    return {(hyponym, hypernym) for hyponyms, hypernym in statements for hyponym in hyponyms.split(", ")}


@pytest.mark.parametrize("language", CASES)
def test_each_sentence_gives_its_pairs_and_no_others(extract, language):
    cases = CASES[language]
    store = extract("\n".join([*cases, "wale"]), contexts="none", language=language)
    found = {sentence: set() for sentence in cases}
    for hyponym, hypernym, _, sentence in store.sql(
        "SELECT hyponym, hypernym, pattern, sentence FROM sentences"
    ).rows():
        found[sentence].add((hyponym, hypernym))
    assert {s: pairs for s, pairs in found.items() if pairs != pairs_in(cases[s])} == {}


def test_a_list_may_be_of_any_length(extract):
    items = [f"item{number}" for number in range(700)]
    text = f"We sell tools such as {', '.join(items)} and glue.\nWe sell {', '.join(items)} and other wares.\n"
    assert stated(extract(text, contexts="none")) == {
        *((item, hypernym) for item in items for hypernym in ("tool", "ware")),
        ("glue", "tool"),
    }


def test_patterns_take_the_longest_term_on_both_sides(extract):
    text = "They treat heart diseases such as acute heart attacks.\nRock and roll is a type of popular music.\n"
    terms = [["heart attack", "acute heart attack", "heart disease", "rock and roll", "popular music"]]
    assert stated(extract(text, terms=terms)) == {
        ("acute heart attack", "heart disease"),
        ("rock and roll", "popular music"),
    }


def test_a_parse_settles_what_plain_text_leaves_in_doubt(extract):
    parse = conllu(
        "Diseases/disease/NOUN/0/root of//ADP/3/case plants/plant/NOUN/1/nmod "
        "such//ADJ/6/case as//ADP/4/fixed rust//NOUN/1/nmod",
        "Today//NOUN/6/obl a//DET/3/det whale//NOUN/6/nsubj is/be/AUX/6/cop a//DET/6/det mammal//NOUN/0/root",
        "Cats/cat/NOUN/2/nsubj like//VERB/0/root fish//NOUN/2/obj",
        "Pets/pet/NOUN/4/nsubj like//ADP/1/prep cats/cat/NOUN/2/pobj sleep//VERB/0/root",
        "A//DET/2/det bat//NOUN/6/nsubj is/be/AUX/6/cop not//PART/6/advmod a//DET/6/det bird//NOUN/0/root",
    )
    assert stated(extract(parse, "a.conllu")) == {("rust", "disease"), ("whale", "mammal"), ("cat", "pet")}


def test_the_shortest_sentences_are_kept_and_all_are_counted(extract):
    sentences = [f"A dog is an animal{' that barks' * extra}." for extra in (3, 0, 0, 2, 1)]
    store = extract("\n".join(sentences))
    assert store.sql("FROM isa").rows() == [("dog", "animal", 5)]
    assert store.sql("FROM sentences")["sentence"].to_list() == sorted(set(sentences), key=len)[:3]
    assert len(extract("\n".join(sentences), sentences=10).sql("FROM sentences")) == 4


def test_sentences_are_the_same_when_chosen_a_few_hyponyms_at_a_time(extract, monkeypatch):
    whole = extract("\n".join(ENGLISH)).sql("SELECT * EXCLUDE (document) FROM sentences")
    monkeypatch.setattr(tallies, "_memory", lambda _: 10**9)
    monkeypatch.setattr(tallies, "WORKING_BYTES_PER_BYTE", 300_000)
    assert extract("\n".join(ENGLISH)).sql("SELECT * EXCLUDE (document) FROM sentences").equals(whole)


def test_a_language_file_extends_a_built_in_one(extract, write):
    rules = 'extends = "en"\npatterns = ["HYPERNYMS , viz. . HYPONYMS", "SUBJECT counts as a HYPERNYM"]\n'
    own = write(rules + '[words]\nvague = "gadget -factor"\n', "own.toml")
    text = "Chess counts as a sport.\nA fob is a key gadget.\nAge is a risk factor.\n"
    assert stated(extract(text, language=own)) == {("chess", "sport"), ("fob", "key gadget"), ("age", "factor")}


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ("patterns = [", "cannot be read as TOML"),
        ('patterns = ["HYPERNYM HYPONYMS"]', "the pattern 'HYPERNYM HYPONYMS' cannot be read"),
        ('pattern = ["a"]', "there is no key 'pattern'"),
        ('patterns = "a"', "patterns must be a list"),
        ("[plurals]\nendings = ['es']", "each of the endings is a list of 2 strings"),
        ('head = "middle"', '"first" or "last"'),
        ('extends = "xx"', "xx"),
        ('[endings]\nadverb = "("', "own.toml"),
        ("[plurals]\nendings = [['s', '\\3']]", "own.toml"),
    ],
)
def test_a_broken_language_file_is_refused(extract, write, rules, message):
    with pytest.raises(dsmstore.DsmError, match=message):
        extract("Dogs are animals.", language=write(rules, "own.toml"))


@pytest.mark.parametrize(
    "sentence",
    [
        "Animals such as lions and tigers hunt.",
        "Violins, cellos and other instruments are made of wood.",
        "Many birds, especially sparrows, eat seeds.",
        "A sparrow is a kind of bird.",
        "Dogs are animals.",
        "Copper is a metal.",
        "Diseases including malaria and cholera kill people.",
    ],
)
def test_a_repeated_sentence_says_the_same(tmp_path, write, sentence):
    once, often = (dsmstore.extract(tmp_path / str(n), write(f"{sentence}\n" * n, f"{n}.txt")) for n in (1, 30))
    pairs = once.sql("SELECT hyponym, hypernym, 30 * count FROM isa ORDER BY ALL").rows()
    assert pairs
    assert often.sql("FROM isa ORDER BY ALL").rows() == pairs


def test_a_definition_is_marked_and_counts_for_more(extract):
    text = "A wren is a bird that sings.\nWe saw birds and other small mammals.\nIn May, Tom is a pest.\n"
    rows = extract(text).sql("SELECT hyponym, confidence, is_definition FROM sentences").rows()
    confidence = {hyponym: confidence for hyponym, confidence, _ in rows}
    assert confidence["bird"] < confidence["tom"] < confidence["wren"] < 1
    assert [hyponym for hyponym, _, is_definition in rows if is_definition] == ["wren"]


def test_the_weight_of_a_pair_sums_all_its_statements_and_its_tuples(extract, write):
    rules = write('extends = "en"\npatterns = [[0.6, "HYPERNYM , chiefly HYPONYMS"]]\n', "own.toml")
    text = "".join(f"Metals, chiefly tin, {verb}.\n" for verb in ("are cheap", "can melt", "will rust", "do bend"))
    store = extract(text + "Tin is a metal that bends.\n", language=rules, contexts="none", sentences=1)
    store.ingest(write("tin\tisa\tmetal\t2\n", "more.tsv"))
    (defined,) = store.sql("SELECT confidence FROM sentences WHERE is_definition")["confidence"]
    ((count, weight, definitions),) = store.sql("SELECT count, weight, definitions FROM dsm.isa").rows()
    assert (count, weight, definitions) == (7, pytest.approx(4 * 0.6 + defined + 2), 1)
    assert store.sql("SELECT hearst('tin', 'metal')").item() == 7


@pytest.mark.parametrize("item", ["a dog, ", "cats and other pets, ", "pets such as cats, "])
def test_pairs_grow_no_faster_than_a_sentence_that_repeats_its_cue(extract, item):
    store = extract(f"Tin is a metal. We saw {item * 3000}and more.", contexts="none")
    assert store.sql("SELECT sum(count) FROM isa").item() < 30 * 3000
