"""What the names of layers, blocks and storeys say, in the languages that drafters use.

The words are written as in `plans.vocabulary`.
"""

import re
from functools import lru_cache

from dwellsim.importers.plans.vocabulary import has_word, kind_of_object

#: The first that a name has a word of is its role, so that A-WALL-DIMS holds no walls.
_LAYERS = {
    "none": "dim dims dimens* *bemas* cote cotes cotation* cota cotas maat* grid* axis axes achse* "
    "raster eje ejes assi stramien title* ttlb plankopf cartouche cajetin defpoints roof* dach "
    "toit* techo* cubierta dak ceil* clng decke* plafond* found* fndn footer* footing* stem "
    "fundament* beam* header* head demo* abbruch elec* elektr* lights lighting lite hvac duct* "
    "site topo* tree* plnt landscap* elev elevation* ansicht* abov* ovhd tile* fliese* legend* "
    "retaining",
    "names": "iden* name* *name *namen text* *text txt tekst* *tekst anno* note* label* tag tags "
    "*beschrift* *stempel rotulo* nombre* nom noms *navn* testi testo opis* текст* *文字* *标注*",
    "furniture": "furn* *mobel* *moebel* mobler* meuble* mobili* mueble* meubel* meubilair "
    "arred* meble inventar* einricht* case casework cabinet* fixt* pfix sanit* sanr plumb* appl* "
    "eqpm equip* мебел* *家具*",
    "stairs": "stair* strs steps *treppe* escalier* escalera* escada* scala trap trapp* "
    "schody portaat лестн* *楼梯* *階段*",
    "doors": "door* intdoor* extdoor* slidingdoor* tur ture turen tuer* innentu* aussentu* "
    "haustu* schiebetu* drehtu* porte portes puerta* "
    "porta portas deur* *deur *deuren dor dore dorer dorr dorrar drzwi dvere ovi ovet kapi* "
    "двер* *门* *門* *ドア*",
    "windows": "*window* win wind wndw glaz* glas glass *fenster* fenetre* ventana* janela* "
    "finestr* raam ramen vindu* fonster okno okna ikkun* pencere* окн* *窗* *窓*",
    "openings": "*opening* opng *offnung* *oeffnung* ouverture* menuiserie* baie baies hueco* "
    "abertura* vano vanos carpinteria* esquadria* infissi serramenti kozijn* *abning* проем*",
    "walls": "bearing loadbearing tragend* "
    "*wall* partition* prtn wand* *wand *wande *wanden *waende *mauer* mur murs cloison* "
    "muro muros muri muratur* pared* tabique* parete pareti tramezz* alvenaria* *muur *muren "
    "*vaeg *vaegge *vagg *vaggar *vegg *vegger scian* *ciany stena steny zed zdi sein* duvar* fal "
    "falak стен* перегород* *墙* *牆* *壁* cols column* pillar* stutze* poteau* pilar* kolom*",
    "sheet": "frame border rahmen kader viewport* vport* sect section* schnitt* symb* slab* mech* "
    "masse mass quote mal",
    "rooms": "room* area* space* spce raum* raume piece pieces local locaux locali ruimte* rum "
    "zone* recinto*",
}
#: The first that fits is taken, so that a lower ground floor is a basement.
_STOREYS = {
    -1: "basement lower_ground *keller *kellergeschoss untergeschoss kg ug sous_sol sotano kelder "
    "kaelder* interrato",
    0: "ground main_floor main_level lower_floor lower_level erdgeschoss eg rez rdc planta_baja "
    "begane_grond stueetage* stueplan stuen piano_terra terreo",
    9: "attic dachgeschoss dg combles zolder atico",
    3: "third troisieme tercera derde terzo",
    2: "second deuxieme segunda tweede secondo",
    1: "first upper upstairs obergeschoss og etage premier primera alta verdieping sal primo",
}
_STOREY_WORDS = (
    "floor level storey story plan planta piano basement upstairs *geschoss eg og ug kg dg rez rdc "
    "etage *etage* sous_sol sal stueplan verdieping begane_grond grundriss niveau nivel"
)


def own_name(name: str) -> str:
    """The name without that of its xref, as in `plan$0$A-WALL` or `plan|A-WALL`."""
    return re.split(r"\$\d+\$|\|", name)[-1]


def _spaced(name: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|\d+", " ", own_name(name))


def _roles(name: str) -> list[str]:
    return [role for role, words in _LAYERS.items() if has_word(_spaced(name), words)]


@lru_cache(4096)
def layer_role(layer: str) -> str | None:
    """What its name says that a layer holds, if it says anything."""
    found = _roles(layer)
    if found[:1] == ["sheet"]:  # these say nothing against a role, as in "Door frame"
        return "none"
    return "openings" if found[:2] == ["doors", "windows"] else next(iter(found), None)


@lru_cache(4096)
def block_role(block: str) -> str | None:
    """Whether its name says that it is a door, a window or a piece of furniture."""
    found = _roles(block)
    opening = next((role for role in found if role in ("doors", "windows", "openings")), None)
    kind = furniture_kind(block)
    if "names" in found:
        return None
    return "furniture" if kind and (not opening or kind != "shower") else opening


@lru_cache(4096)
def furniture_kind(block: str) -> str | None:
    return kind_of_object(_spaced(block))


def storey_named(title: str) -> float | None:
    """A number by which storeys sort from the lowest up, if the text is a storey's title."""
    if len(title) > 50 or not has_word(_spaced(title), _STOREY_WORDS):
        return None
    level = next((n for n, words in _STOREYS.items() if has_word(_spaced(title), words)), None)
    digits = re.search(r"(?<![\d:/])-?\d{1,2}(?![\d:/])", re.sub(r"1\s*[:/]\s*\d+", "", title))
    return int(digits[0]) if digits and level in (None, 1) else level
