// Narrows a decision's moves by what has been chosen: an action, items from the list of choices,
// and clicks on the table. A click is all the ids that it may mean.

export class Picking {
  constructor(offer) {
    this.offer = offer;
    this.steps = [];
  }

  get form() {
    return this.steps.find((step) => "form" in step)?.form ?? null;
  }

  get clicks() {
    return this.steps.filter((step) => step.ids).map((step) => step.ids);
  }

  /** The moves that fit, each with the items of it that are `left` to choose. */
  candidates(steps = this.steps) {
    const { moves, items } = this.offer;
    return moves.flatMap((move, index) => {
      const left = move.picks.map((pick) => items[pick]);
      let [to, reached, isInOrder] = [move.to, -1, true];
      for (const step of steps) {
        if ("form" in step) {
          if (step.form !== move.form) return [];
          continue;
        }
        const at = left.findIndex((item) => (step.ids ? step.ids.includes(item.id) : item === step.item));
        if (at >= 0) {
          const [item] = left.splice(at, 1);
          isInOrder &&= item.at >= reached;
          reached = item.at;
        } else if (to && step.ids?.includes(to)) to = null;
        else return [];
      }
      return [{ ...move, index, left, to, isInOrder }];
    });
  }

  fits(step) {
    return this.candidates([...this.steps, step]).length > 0;
  }

  /** The ids to click next: those of each move's first value that is on the table. */
  live(onTable) {
    return new Set(this.candidates().flatMap(({ left, to }) => {
      const shown = left.filter((item) => onTable.has(item.id));
      return [to, ...shown.filter((item) => item.at === shown[0].at).map((item) => item.id)];
    }));
  }

  /** The one move that is meant, once nothing of it is left to click or to type. */
  settled(onTable) {
    const all = this.candidates();
    const whole = all.filter(({ left }) => !left.some((item) => onTable.has(item.id)));
    const ordered = whole.filter((move) => move.isInOrder);
    const [move, other] = ordered.length ? ordered : whole;
    const isTyped = move && Object.keys(this.offer.forms[move.form].ranges).length > 0;
    return whole.length === all.length && !other && !isTyped ? move : undefined;
  }
}
