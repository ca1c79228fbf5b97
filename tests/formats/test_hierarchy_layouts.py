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


@pytest.mark.parametrize("text", ["tools,saws\ntools,hammers\ntools,files\ntools,awls\n", "id,parent,a,b\n1,,x,y\n"])
def test_an_unclear_table_is_refused(write, text):
    with pytest.raises(InputError, match=r"unclear.*Name its columns"):
        parents(write(text, "a.csv"))


def test_a_bad_level_or_a_header_below_a_title_is_refused(write):
    with pytest.raises(InputError, match="the level of 'saws' is '#N/A'"):
        parents(write("level,name\n1,tools\n#N/A,saws\n2,awls\n", "a.csv"))
    with pytest.raises(InputError, match="unclear whether 'Department, Category, Sub-category' is its header"):
        parents(write("Our range\n" + LAYOUTS["staggered.csv"], "b.csv"))


def test_a_real_product_taxonomy(shared):
    tree = parents(shared / "thesauri/shop.txt")
    assert len(tree) == len((shared / "thesauri/shop.txt").read_text().splitlines())
    assert sum(not above for above in tree.values()) == 15
