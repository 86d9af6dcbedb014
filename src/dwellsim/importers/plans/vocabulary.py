"""Tells the kind of a room, an object or a material from its name, in the drafter's language.

The languages are English, German, French, Dutch, Danish, Spanish and Italian. In the tables,
`x*` is any word that starts with x, `*x` any that ends with it, and `a_b` two words in a row.
"""

import re
import unicodedata
from functools import cache

from dwellsim.space.furniture import kind_of, words_in
from dwellsim.space.room_kinds import OTHER, room_kind
from dwellsim.space.spec import Material

#: The first kind that fits is taken, so that a `Flur Keller` is a hall and a `Büroküche` a kitchen.
_ROOMS = {
    "lift": "lift lifts elevator* *aufzug* fahrstuhl* ascenseur liftschacht ascensor ascensore",
    "shaft": "shaft *schacht riser duct void plenum chase luftraum gaine vide *skakt hueco "
    "patinillo cavedio open_to_below",
    "hall": "*flur *diele gang *treppe* *eingang* windfang korridor couloir degagement degt dgt "
    "entree palier escalier* circulation* sas hal overloop trap trappen* trappe* entre forstue "
    "pasillo recibidor vestibulo distribuidor escalera* entrada corridoio ingresso disimpegno "
    "atrio scala scale stair stairway corridor hallway",
    "bathroom": "bad badezimmer *bad dusch* wc toilette* sanitar* salle_de_bain* salle_d_eau sdb "
    "sde sanitaires badkamer douche badevaerelse* bano banos aseo* bagno bagni servizi",
    "kitchen": "*kuche *kueche kochen cuisine *keuken *kokken* *koekken* cocina cucina cottura",
    "bedroom": "schlaf* kind kinderzimmer eltern* gast gastezimmer gaestezimmer chambre slaap* "
    "kinderkamer sove* vaerelse bornevaerelse dormitorio habitacion letto camera cameretta",
    "dining": "essen esszimmer ess speise* kantine mensa salle_a_manger cantine eetkamer spise* "
    "comedor pranzo",
    "living": "wohnen wohnzimmer wohnraum aufenthalt* sejour woonkamer huiskamer stue *stue "
    "alrum estar soggiorno salotto",
    "meeting": "besprechung* konferenz* sitzung* reunion* vergader* mode moderum "
    "modelokale moede* riunion*",
    "classroom": "klasse* seminar* unterricht* horsaal hoersaal schulung* classe klas* leslokaal "
    "undervisning* aula lecture",
    "study": "*buro* *buero* arbeit* bureau* kantoor* werkkamer studeerkamer *kontor* despacho "
    "oficina* ufficio uffici",
    "laboratory": "lab labo labor laborator*",
    "utility": "hwr hauswirtschaft* waschraum technik* *technik heiz* hausanschluss* buanderie "
    "technique chaufferie wasruimte techniek technische meterkast bryggers teknik* vaskerum "
    "lavadero lavanderia tecnico mechanical electrical",
    "garage": "*garage garaje autorimessa",
    "workshop": "werkstatt* atelier werkplaats *vaerksted* taller officina",
    "balcony": "balkon* *terrasse* *terras balcon altan terraza balcone terrazz* loggia deck",
    "attic": "attic dachboden spitzboden combles grenier zolder loftrum desvan buhardilla "
    "soffitta sottotetto",
    "roof": "roof dach toit toiture dak cubierta tejado tetto copertura",
    "storage": "*lager* abstell* keller* vorrat* archiv* ankleide cellier cave rangement placard "
    "debarras berging *kast kelder opslag depot* kaelder* trastero almacen despensa ripostiglio "
    "cantina magazzino",
}
_OBJECTS = {
    "nightstand": "bedside nightstand night_stand nachttisch chevet nachtkastje natbord mesilla "
    "comodino",
    "coffee_table": "coffee_table table_coffee side_table couchtisch beistelltisch table_basse "
    "salontafel sofabord tavolino",
    "dishwasher": "geschirrspul* spulmaschine lave_vaisselle vaatwas* opvask* lavavajillas "
    "lavastoviglie",
    "washer": "waschmaschine lave_linge wasmachine vaskemaskine lavadora lavatrice",
    "basin": "vanity lavatory wash_hand_basin washhandbasin *waschbecken waschtisch lavabo "
    "wastafel handvask haandvask",
    "sink": "sink spule spuele evier gootsteen spoelbak kokkenvask fregadero lavello",
    "counter": "counter countertop worktop arbeitsplatte plan_de_travail encimera",
    "toilet": "toiletpan wcseat water_closet toilette klosett inodoro",
    "shower": "bath dusch* *wanne douche baignoire ligbad bruse* badekar ducha banera doccia vasca",
    "stove": "range electriccooker *herd kochfeld cuisiniere fornuis kookplaat komfur fornello "
    "cottura",
    "oven": "backofen ovn horno forno",
    "fridge": "kuhlschrank kuehlschrank refrigerateur frigo* koelkast koleskab nevera",
    "tv": "fernseher televis* fjernsyn",
    "chair": "*stuhl *sessel hocker stool chaise fauteuil *stoel *stol silla sillon sedia poltrona",
    "desk": "schreibtisch workstation skrivebord escritorio scrivania",
    "sofa": "canape zitbank divano",
    "bed": "*bett lit *seng cama letto",
    "wardrobe": "kleiderschrank armoire kledingkast klaedeskab garderobe* armario armadio",
    "cabinet": "*schrank *regal kommode shelf shelving bookcase etagere *kast *skab reol "
    "estanteria scaffale",
    "table": "*tisch *tafel *bord mesa tavolo",
}
#: None is for layers that say nothing of a wall's build. Blocks and light concrete weaken a signal
#: about as brick does, and a wall on steel studs as drywall does.
_MATERIALS: dict[Material | None, str] = {
    "drywall": "stud* plasterboard gypsum* drywall gips* gk* trockenbau* *stander* *staender* "
    "leichtbau* placo* platre ba metalstud pladur yeso cartongesso",
    None: "insulat* *damm* *daemm* isol* aisl* air luft* *wool *wolle membrane vapo* plaster "
    "*putz render enduit paint finish*",
    "brick": "brick* block* masonry cmu stone aerated *ziegel* *mauerwerk* *stein* ks leichtbeton "
    "porenbeton gasbeton ytong brique* parpaing* agglo* maconnerie pierre cellulaire *steen* "
    "metselwerk cellenbeton tegl* mur* letbeton porebeton ladrillo* bloque* fabrica matton* "
    "laterizi* pietra",
    "concrete": "concrete *beton* stb hormigon calcestruzzo cemento cls",
    "glass": "glass glaz* glas* *verglasung verre vitr* vidrio cristal vetr*",
    "wood": "wood* timber plywood clt osb *holz* bois *hout* trae* madera legno",
    "metal": "metal* steel alumin* stahl* acier staal stal acero acciaio",
}
_LETTERS = str.maketrans({"ø": "o", "æ": "ae", "ß": "ss", "œ": "oe"})


def kind_of_room(name: str) -> str | None:
    english = room_kind(name)
    found = _first_fit(name, tuple(_ROOMS.items()))
    if english != OTHER and found not in ("lift", "shaft", "attic"):
        return english
    # A lift lobby is a hall.
    return "hall" if english == "hall" else found


def kind_of_object(name: str) -> str | None:
    return _first_fit(name, tuple(_OBJECTS.items())) or kind_of(name, None)


def material_of(name: str) -> Material | None:
    return _first_fit(name, tuple(_MATERIALS.items()))  # type: ignore[return-value]


def has_word(name: str, words: str) -> bool:
    """Whether the name holds one of the words, which are written as in the tables."""
    return bool(_pattern(words).search(_plain(name)))


def _first_fit(name: str, table: tuple[tuple[str | None, str], ...]) -> str | None:
    return next((kind for kind, words in table if has_word(name, words)), None)


def _plain(name: str) -> str:
    """The words, in lower case and without accents."""
    letters = unicodedata.normalize("NFKD", name.casefold().translate(_LETTERS))
    return " ".join(words_in("".join(c for c in letters if not unicodedata.combining(c))))


@cache
def _pattern(words: str) -> re.Pattern[str]:
    choices = "|".join(words.split()).replace("_", " ").replace("*", r"\w*")
    return re.compile(rf"\b(?:{choices})\b")
