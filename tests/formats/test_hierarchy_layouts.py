import logging

import pytest

from dsmstore.errors import InputError
from dsmstore.formats.thesauri.reading import read_thesaurus
from dsmstore.resources import Resources

TREE = {"tools": (), "saws": ("tools",), "hacksaws": ("saws",), "hammers": ("tools",)}
LAYOUTS = {
    "levels.csv": "Level 1,Level 2,Level 3\ntools,,\ntools,saws,\ntools,saws,hacksaws\ntools,hammers,\n",
    "leaves.csv": "L1;L2;L3\ntools;saws;hacksaws\ntools;hammers;hammers\n",
    "ragged.csv": "Tier 1,Tier 2,Tier 3\ntools\ntools,saws\ntools,saws,hacksaws\ntools,hammers\n",
    "staggered.csv": "Department,Category,Sub-category\ntools,,\n,saws,\n,,hacksaws\n,hammers,\n",
    "unnamed.csv": "tools,,\ntools,saws,\ntools,saws,hacksaws\ntools,hammers,\n",
    "numbers.csv": "level,id,label\n0,T,tools\n1,T.1,saws\n2,T.1.1,hacksaws\n1,T.2,hammers\n",
    "depth.tsv": "Category\tDepth\ntools\t1\nsaws\t2\nhacksaws\t3\nhammers\t2\n",
    "ids.csv": "category_id,name,parent_id\n1,tools,0\n2,saws,1\n3,hacksaws,2\n4,hammers,1\n",
    "pandas.csv": "CategoryKey,ParentCategoryKey,CategoryName\n1,,tools\n2,1.0,saws\n3,2.0,hacksaws\n4,1.0,hammers\n",
    "linked.csv": "code,title,under\nT,tools,NULL\nS,saws,T\nK,hacksaws,S\nH,hammers,T\n",
    "bare-ids.csv": "1,tools,\n2,saws,1\n3,hacksaws,2\n4,hammers,1\n",
    "codes.csv": "code,name\n1,tools\n1.1,saws\n1.1.1,hacksaws\n1.2,hammers\n",
    "parents.csv": "Parent Category,Category\n,tools\ntools,saws\nsaws,hacksaws\ntools,hammers\n",
    "paths.txt": "tools > saws > hacksaws\ntools > hammers\n",
    "numbered-paths.txt": "# v3\n1 - tools\n2 - tools > saws\n3 - tools > saws > hacksaws\n4 - tools > hammers\n",
    "slashes.csv": "id,path\n1,/tools\n2,/tools/saws\n3,/tools/saws/hacksaws\n4,/tools/hammers\n",
    "products.csv": "name,category\nhacksaws,tools > saws\nhammers,tools\n",
    "spaces.txt": "tools\n  saws\n    hacksaws\n  hammers\n",
    "tabs.txt": "tools\r\n\tsaws\r\n\t\thacksaws\r\n\thammers\r\n",
    "bullets.md": "# tools\n\n- saws\n  - hacksaws\n- hammers\n",
    "outline.txt": "1. tools\n1.1 saws\n1.1.1 hacksaws\n1.2 hammers\n",
    "drawn.txt": "tools\n├── saws\n│   └── hacksaws\n└── hammers\n",
    "one-space.txt": "tools\n saws\n  hacksaws\n hammers\n",
    "dots.txt": "tools\n. saws\n.. hacksaws\n. hammers\n",
    "dashes.txt": "tools\n-saws\n--hacksaws\n-hammers\n",
    "sections.txt": "1 tools\n1.1 saws\n1.1.1 hacksaws\n1.2 hammers\n",
    "bare-codes.csv": "1,tools\n1.1,saws\n1.1.1,hacksaws\n1.2,hammers\n",
    "stopped-codes.csv": "No.,Name\n1.,tools\n1.1.,saws\n1.1.1.,hacksaws\n1.2.,hammers\n",
    "bare-depths.csv": "1,tools\n2,saws\n3,hacksaws\n2,hammers\n",
    "coded-ranks.csv": "Segment,Segment Title,Family,Family Title,Class,Class Title\n"
    "10,tools,1010,saws,101010,hacksaws\n10,tools,1020,hammers,,\n",
    "coded-levels.csv": "L1,L1 Description,L2,L2 Description,L3,L3 Description\n"
    "1,tools,11,saws,111,hacksaws\n1,tools,12,hammers,,\n",
    "ordinals.csv": "Top level,Second level,Third level\ntools,saws,hacksaws\ntools,hammers,\n",
    "generations.csv": "Grandparent,Parent,Child\ntools,saws,hacksaws\ntools,hammers,\n",
    "subcategories.csv": "Category,Subcategory 1,Subcategory 2\ntools,saws,hacksaws\ntools,hammers,\n",
    "upwards.csv": "Species,Genus,Family\nhacksaws,saws,tools\n,hammers,tools\n",
    "french.csv": "Famille;Sous-famille;Produit\ntools;saws;hacksaws\ntools;hammers;\n",
    "bare-staggered.csv": "tools,,\n,saws,\n,,hacksaws\n,hammers,\n",
    "bare-numbered-levels.csv": "1,tools,,\n2,tools,saws,\n3,tools,saws,hacksaws\n4,tools,hammers,\n",
    "bare-ragged.csv": "tools\ntools,saws\ntools,saws,hacksaws\ntools,hammers\n",
    "plain-ids.csv": "id,name,parent_id\n1,tools,\n2,saws,1\n3,hacksaws,2\n4,hammers,1\n",
    "no-row-for-the-top.csv": "child_id,child_name,parent_id,parent_name\n"
    "2,saws,1,tools\n3,hacksaws,2,saws\n4,hammers,1,tools\n",
    "two-ids.csv": "store_id,category_id,name,parent_id\n7,1,tools,\n7,2,saws,1\n7,3,hacksaws,2\n7,4,hammers,1\n",
    "slugs.csv": "name,slug,parent_slug\ntools,t,\nsaws,s,t\nhacksaws,k,s\nhammers,h,t\n",
    "unknown-names.csv": "catid,catname,parentcat\n1,tools,\n2,saws,1\n3,hacksaws,2\n4,hammers,1\n",
    "empty-rows.csv": "id,path\n1,/tools\n,\n3,/tools/saws/hacksaws\n,\n4,/tools/hammers\n",
    "descriptions.csv": "code,description,parent_code\n1,tools,\n2,saws,1\n3,hacksaws,2\n4,hammers,1\n",
    "nodes.csv": "node,parent,text\n1,,tools\n2,1,saws\n3,2,hacksaws\n4,1,hammers\n",
    "bare-parent-first.csv": "1,,tools\n2,1,saws\n3,2,hacksaws\n4,1,hammers\n",
    "bare-letters.csv": "T,tools,\nS,saws,T\nK,hacksaws,S\nH,hammers,T\n",
    "narrower.csv": "Term,Narrower\ntools,saws\nsaws,hacksaws\ntools,hammers\n",
    "padded-ids.csv": "id,name,parent_id\n001,tools,\n002,saws,1\n003,hacksaws,2\n004,hammers,1\n",
    "indented-cells.csv": "Name,Code\ntools,1\n  saws,2\n    hacksaws,3\n  hammers,4\n",
    "named-depths.csv": "Level,Name\nL1,tools\nL2,saws\nL3,hacksaws\nL2,hammers\n",
    "parent-paths.csv": "name,parent_path\ntools,\nsaws,tools\nhacksaws,tools > saws\nhammers,tools\n",
    "colons.txt": "tools\ntools:saws\ntools:saws:hacksaws\ntools:hammers\n",
    "named-paths.txt": "urn:1 : tools\nurn:1-1 : tools > saws\n"
    "urn:1-1-1 : tools > saws > hacksaws\nurn:1-2 : tools > hammers\n",
    "yaml.txt": "tools:\n  saws:\n    - hacksaws\n  hammers:\n",
    "roman.txt": "I. tools\n  A. saws\n    1. hacksaws\n  B. hammers\n",
    "null.csv": "term,kind of\ntools,NULL\nsaws,tools\nhacksaws,saws\nhammers,tools\n",
    "padded-levels.csv": "Level 1,Level 2,Level 3\ntools,saws,hacksaws\ntools,hammers,-\n",
    "lettered-codes.csv": "code,name\nA,tools\nA1,saws\nA11,hacksaws\nA2,hammers\n",
    "codes-by-level.csv": "code,name\nA,tools\nA1,saws\nA2,hammers\nA11,hacksaws\n",
    "bare-lettered-codes.csv": "A,tools\nA1,saws\nA11,hacksaws\nA2,hammers\n",
    "digit-codes.csv": "Code,Title\n11,tools\n111,saws\n1111,hacksaws\n112,hammers\n",
    "dashed-codes.csv": "code,name\n1,tools\n1-1,saws\n1-1-1,hacksaws\n1-2,hammers\n",
    "one-dot-codes.csv": "code,name\n01,tools\n01.1,saws\n01.11,hacksaws\n01.2,hammers\n",
    "order.csv": "Order,Code,Parent,Description\n71,A,,tools\n72,01,A,saws\n73,01.1,01,hacksaws\n74,02,A,hammers\n",
    "sort-order.csv": "Department,Category,Subcategory,Sort order\ntools,saws,hacksaws,1\ntools,hammers,,2\n",
}


def parents(path, are_edges=True):
    concepts = read_thesaurus(path, Resources(1, 1 << 28), None, are_edges=are_edges).concepts
    return {concept.label: concept.broader for concept in concepts}


@pytest.mark.parametrize("name", LAYOUTS)
def test_every_layout_gives_the_tree_and_says_how_it_was_read(write, caplog, name):
    with caplog.at_level(logging.INFO, "dsmstore"):
        assert parents(write(LAYOUTS[name], name)) == TREE
    assert [message for message in caplog.messages if message.endswith("4 concepts, 1 at the top.")]


def test_one_name_on_two_paths_is_two_concepts(write):
    assert parents(write("Men > Shoes\nWomen > Shoes > Pumps\n")) == {
        "Men": (),
        "Shoes": ("Men",),
        "Women": (),
        "Shoes [Women > Shoes]": ("Women",),
        "Pumps": ("Shoes [Women > Shoes]",),
    }


@pytest.mark.parametrize("terms", [["TCP/IP", "I/O", "km/h"], ["lion", " tiger", "puma"], ["p > 0.05", *"abcd"]])
def test_a_plain_list_stays_flat(write, terms):
    assert parents(write("\n".join(terms)), are_edges=False) == {term.strip(): () for term in terms}


def test_a_few_indented_lines_make_a_hierarchy_and_a_term_keeps_its_number(write):
    assert parents(write("masts\nblades\nhubs\nturbines\n  1.5 MW turbine\n"))["1.5 MW turbine"] == ("turbines",)


def test_the_line_names_the_columns_of_ids_or_says_that_there_are_no_parents(write, caplog):
    with caplog.at_level(logging.INFO, "dsmstore"):
        parents(write(LAYOUTS["plain-ids.csv"], "a.csv"))
        parents(write("term,notes\nsaw,sharp\n", "b.csv"))
        parents(write("term,broader\nsaw,tool\n", "c.csv"))
    assert [message.partition(".csv ")[2] for message in caplog.messages] == [
        "as ids in 'id' and parent ids in 'parent_id', with terms in 'name': 4 concepts, 1 at the top.",
        "as a flat list, with no parents: 1 concept, 1 at the top.",
    ]


@pytest.mark.parametrize(
    "text",
    [
        "tools,saws\ntools,hammers\ntools,files\ntools,awls\n",
        "tools,saws\ntools,awls\nsaws,jigsaws\nsaws,hacksaws\n",
        "tools,saws\ntools,awls\nsaws,jigsaws\n",
        "tools,saws\ntools,awls\n",
        'name,children\ntools,"[""saws"", ""awls""]"\n',
        "id,parent,a,b\n1,,x,y\n",
        "source,target\nsaws,tools\n",
        "Area,Aisle,Shelf\ntools,saws,hacksaws\ntools,hammers,\n",
        "term,NT\ntools,saws|hammers\n",
        "id,name,path\n1,tools,1\n2,saws,1/2\n",
    ],
)
def test_an_unclear_table_is_refused(write, text):
    with pytest.raises(InputError, match=r"unclear.*Name its columns"):
        parents(write(text, "a.csv"))


@pytest.mark.parametrize(
    ("ids", "above"),
    [
        (range(1, 15), {}),
        (sorted(map(str, range(1, 15))), {}),
        ([f"C{number}" for number in range(1, 15)], {}),
        ([3, 17, 35, 102, 640], {}),
        (["US", "USB", "DVD", "HDMI"], {}),
        (["A", "A1", "A9", "A10"], {"A1": "A", "A9": "A", "A10": "A"}),
        (["2", "2.1", "2.2", "2.11"], {"2.1": "2", "2.2": "2", "2.11": "2"}),
    ],
)
def test_ids_that_only_count_rows_are_not_nested(write, ids, above):
    found = parents(write("id,name\n" + "".join(f"{id},term {id}s\n" for id in ids), "a.csv"))
    assert {term[5:-1]: up[0][5:-1] for term, up in found.items() if up} == above


@pytest.mark.parametrize(
    ("text", "name", "message"),
    [
        ("code,name\n1,tools\n2,toys\n11,saws\n21,dolls\n", "a.csv", "Add a column named parent_id"),
        ("id,name\n1,saws\n12,awls\n13,files\n", "a.csv", "Add a column named parent_id"),
        ("A tools\nA1 saws\nA11 hacksaws\n", "a.txt", "start with codes, as in 'A tools'"),
        ("tools\n  NT saws\nsaws\n  BT tools\n", "a.txt", "printed thesaurus"),
    ],
)
def test_codes_and_tags_that_cannot_be_read_are_refused(write, text, name, message):
    with pytest.raises(InputError, match=message):
        parents(write(text, name))


def test_an_empty_column_of_parents_keeps_codes_flat(write):
    assert parents(write("id,name,parent_id\nA,saws,\nA1,awls,\n", "a.csv")) == {"saws": (), "awls": ()}


def test_a_column_that_sorts_the_rows_holds_no_parents(write):
    assert parents(write("name,sort_order\nsaws,1\nawls,2\n", "a.csv")) == {"saws": (), "awls": ()}


def test_a_semicolon_or_a_comma_divides_parents_that_have_rows(write):
    text = 'term,broader\ntool,\ntoy,\nkite,tool; toy\ntop,"toy,tool"\nnut,"seeds, dried"\n'
    found = parents(write(text, "a.csv"))
    assert [found[term] for term in ("kite", "top", "nut")] == [("tool", "toy"), ("toy", "tool"), ("seeds, dried",)]


def test_a_bad_level_or_a_header_below_a_title_is_refused(write):
    with pytest.raises(InputError, match="the level of 'saws' is '#N/A'"):
        parents(write("level,name\n1,tools\n#N/A,saws\n2,awls\n", "a.csv"))
    with pytest.raises(InputError, match="unclear whether 'Department, Category, Sub-category' is its header"):
        parents(write("Our range\n" + LAYOUTS["staggered.csv"], "b.csv"))


def test_a_real_product_taxonomy(shared):
    tree = parents(shared / "thesauri/shop.txt")
    assert len(tree) == len((shared / "thesauri/shop.txt").read_text().splitlines())
    assert sum(not above for above in tree.values()) == 15
