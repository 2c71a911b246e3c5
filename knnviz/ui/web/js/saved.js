// A saved page: the pictures for each k come with it, and the slider picks one.
import { Stage } from "./stage.js";

const saved = JSON.parse(document.querySelector("#saved").textContent);
const savedStage = new Stage(document.querySelector(".knn"));
const showStop = (stop) => savedStage.show(saved.stops[stop]);

savedStage.fixedSize = saved.size;
savedStage.parts = saved.shared;
savedStage.root.addEventListener("input", ({ target }) => showStop(target.value));
savedStage.root.addEventListener("click", ({ target }) => {
  const cell = target.closest(".ribbon > *");
  if (cell) showStop([...cell.parentElement.children].indexOf(cell));
});
showStop(saved.first);
