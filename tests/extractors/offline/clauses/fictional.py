"""Fictional contracts, built from plain boilerplate around the clauses under test."""

OPENING = (
    "SERVICES AGREEMENT\n\nThis Agreement is made on 3 March 2024 between Alder Works Ltd (the “Supplier”) "
    "and Birch Stores Inc. (the “Customer”)."
)
BOILERPLATE = [
    "Notices. Every notice must be in writing and is treated as received on the second day after posting.",
    "Severability. If a court finds part of this Agreement invalid, the remaining parts stay in force.",
    "Waiver. A delay in using a right is not a waiver of that right or of any other.",
    "Headings. The headings are only there for ease of reading and have no effect on the meaning.",
    "Counterparts. The parties may sign separate copies, which together make up one document.",
    "Meetings. The project managers meet at a place of their choosing to go over the open points.",
]


def contract(*clauses, padding=2):
    """The clauses lie in the middle of `padding` rounds of boilerplate."""
    plain = BOILERPLATE * padding
    body = [*plain[: len(plain) // 2], *clauses, *plain[len(plain) // 2 :]]
    return "\n\n".join([OPENING, *(f"{number}. {clause}" for number, clause in enumerate(body, 1))])


ENGLISH = {
    "cap_on_liability": "Limitation of Liability. In no event shall the Supplier's total liability under this "
    "Agreement exceed the fees paid in the twelve months before the claim.",
    "uncapped_liability": "Exceptions. The limitations of liability in this Agreement shall not apply to damages "
    "arising from a party's gross negligence, wilful misconduct or breach of confidentiality.",
    "non_compete": "Non-Competition. During the Term and for one year thereafter, the Supplier shall not, "
    "directly or indirectly, engage in any business that competes with the Customer in the Territory.",
    "liquidated_damages": "Delay. For each week of delay the Supplier shall pay the Customer $2,000 as "
    "liquidated damages and not as a penalty.",
    "exclusivity": "Appointment. The Customer hereby appoints the Supplier as its exclusive distributor of the "
    "Products in the Territory during the Term.",
    "anti_assignment": "Assignment. Neither party may assign this Agreement without the prior written consent "
    "of the other party.",
    "audit_rights": "Audit. The Customer may, on ten days' notice, audit the Supplier's books and records "
    "during normal business hours.",
    "insurance": "Insurance. The Supplier shall maintain general liability insurance of at least $1,000,000 "
    "per occurrence throughout the Term.",
    "termination_for_convenience": "Termination. Either party may terminate this Agreement at any time without "
    "cause on sixty days' written notice.",
    "no_solicit_of_employees": "Staff. During the Term, neither party shall solicit for employment or hire any "
    "employee of the other party.",
}
