const shade = document.documentElement.classList;
shade.toggle("dark", matchMedia("(prefers-color-scheme: dark)").matches);
document.getElementById("theme").onclick = () => shade.toggle("dark");
