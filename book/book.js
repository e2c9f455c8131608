// A click on a figure, or Enter, shows it at full size. Another click, or Escape, puts it away.
document.addEventListener("DOMContentLoaded", () => {
  const dialog = document.body.appendChild(document.createElement("dialog"));
  dialog.className = "enlarged";
  dialog.onclick = () => dialog.close();
  dialog.onkeydown = (event) => event.key === "Escape" && dialog.close(); // The theme takes that key otherwise.
  for (const image of document.querySelectorAll("article img")) {
    image.tabIndex = 0;
    image.onkeydown = (event) => event.key === "Enter" && image.click();
    image.onclick = (event) => {
      event.preventDefault();
      dialog.replaceChildren(Object.assign(new Image(), { src: image.src, alt: image.alt }));
      dialog.showModal();
    };
  }
});
