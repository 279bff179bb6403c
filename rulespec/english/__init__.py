"""English from checked rules. `wording.English` words a rulebook, and `play` and `log` a game.

    Planning      survey, seating, nesting, placement: what the rules use, and where each is told
    Context       voice, names: what each thing and variable is called
    Declarations  routines, components, board, tables, terms, rankings, endings, powers, examples,
                  limits, telling
    Lines         flow, and under it branches, loops, turns, stretches, decisions, demands, calls,
                  moves, tracks
    Conditions    clauses, comparisons, tallies, truths
    Values        nouns, groups, places, quantities, arithmetic, totals, built_ins
    Output        parts, drafts, marks, text: phrases, then instructions, then a document
    Language      grammar, lexicon, phrasebook: they know no game

An idiom is used only where it says all that the plain wording would, so that any change to play
changes the words. If in doubt it gives None, and the plain wording is used.
"""
