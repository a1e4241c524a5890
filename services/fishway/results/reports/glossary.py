"""What the figures mean, for a reader who has only the report."""

GLOSSARY = {
    "up, down, net": "Fish that passed each way, with all corrections. Net is up less down, and may be negative.",
    "blank": "Nothing was observed. It does not mean no fish.",
    "observed minutes": "The time in which fish could be seen. Counts are never scaled up to the rest of the period.",
    "machine": "No person has decided any of these fish.",
    "reviewed": "A person has decided every one of these fish. Fish that the machine missed may still be absent.",
    "partly reviewed": "A person has decided some of these fish.",
    "estimated": "From a person's counts of a random sample of the observed time. Low to high is its 95% interval.",
    "machine_up, machine_down": "What the counter first gave, before any review or later species model.",
    "reviewed_up, reviewed_down": "The part of up and down that a person decided.",
}
