# Both stages use the same Node, because the build leaves a V8 code cache for it.
FROM node:24-slim AS build
WORKDIR /src
COPY . .
RUN npm ci --omit=dev && npm run build

FROM node:24-slim
COPY --from=build /src/dist /app/dist
USER 65532:65532
ENTRYPOINT ["node", "/app/dist/lull.cjs"]
