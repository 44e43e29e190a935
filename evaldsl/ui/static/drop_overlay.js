// Covers the page while files are dragged over it, so that they can be dropped anywhere.
export default {
  template: `<div v-show="isShown" @dragleave="isShown = false" @drop="isShown = false"><slot></slot></div>`,
  data: () => ({ isShown: false }),
  mounted() {
    window.addEventListener("dragenter", (event) => (this.isShown = !!event.dataTransfer?.types.includes("Files")));
  },
};
