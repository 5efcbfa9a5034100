"""Prints passives that keep an object, as in "The winners were handed medals", for a teacher to label.

EWT has only a handful, and most are light verbs, so a model that learns from it leaves their subjects out.
"""

import random

SENTENCES = 950
VERBS = "given given given given given offered awarded shown sent handed promised denied granted issued served lent"
ONE = "she, he, each guest, the driver, my brother, every applicant, the new teacher, our team, the village, Maria"
MANY = (
    "they, we, the soldiers, most tenants, the volunteers, all passengers, the girls, her parents, some farmers, "
    "the mice, local schools, the prisoners, two of the nurses, the boys in the class, the refugees, the winners"
)
THINGS = (
    "blankets, medals, tickets, water, medicine, new shoes, a map, free meals, a second key, money, loans, seeds, "
    "pills, a small room, uniforms, laptops, the documents, injections, hot soup, visas, toys, ten dollars, tools"
)
OPENINGS = ["", "", "", "", "on arrival, ", "in 1998, ", "afterwards ", "the report says that "]
ENDINGS = ["", "", "", "", " on Monday", " by the council", " at the gate", " every morning", " before the trip"]


def sentence(chance: random.Random) -> str:
    if chance.random() < 0.3:
        subject = chance.choice(ONE.split(", "))
        auxiliary = chance.choice(["was", "was", "is", "has been", "will be"])
    else:
        subject = chance.choice(MANY.split(", "))
        auxiliary = chance.choice(["were", "were", "are", "had been", "should be"])
    clause = f"{subject} {auxiliary} {chance.choice(VERBS.split())} {chance.choice(THINGS.split(', '))}"
    text = f"{chance.choice(OPENINGS)}{clause}{chance.choice(ENDINGS)}."
    return text[0].upper() + text[1:]


if __name__ == "__main__":
    chance = random.Random(1)
    print("\n\n".join(sentence(chance) for _ in range(SENTENCES)))
